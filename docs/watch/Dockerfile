# From the repository's root: docker build -f docs/watch/Dockerfile -t lagmortem .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /lagmortem .

# Alpine has the shell that --exec needs, and the certificates for TLS.
FROM alpine:3
COPY --from=build /lagmortem /usr/local/bin/lagmortem
USER 1000:1000
ENTRYPOINT ["/usr/local/bin/lagmortem"]
