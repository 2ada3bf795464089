# A deleted pod takes an emptyDir with it, so the bundles go to a volume that outlives it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: lagmortem-bundles
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  replicas: 2
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      # To take thread dumps, the watcher must see the consumer's process and run as its user.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: lagmortem
          image: registry.example.com/lagmortem:1
          restartPolicy: Always # a sidecar: it starts before the consumer and stops after it
          args: [watch, --process, orders.jar, /var/log/orders, --dir, /var/lib/lagmortem]
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: logs, mountPath: /var/log/orders, readOnly: true}
            - {name: bundles, mountPath: /var/lib/lagmortem, subPathExpr: $(POD)}
      containers:
        - name: orders
          image: registry.example.com/orders:1
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: logs, mountPath: /var/log/orders} # The application must log to a file here.
      volumes:
        - name: logs
          emptyDir: {}
        - name: bundles
          persistentVolumeClaim: {claimName: lagmortem-bundles}
