package redact

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
)

// Personal data is found by its form and its check digits, as the error of a poison record may quote any payload.

var (
	emailAddress = regexp.MustCompile(`[\pL\d][\pL\d_.+'-]*(?:@|%40|\\u0040)(?:[\pL\d-]+\.)+\pL{2,24}`)
	// Before a login in a URL, a Kerberos service, a client's id or a masked password.
	beforeHost = regexp.MustCompile(`(?:://(?:[^\s/]*:)?|\bkafka/|(?:[cC]lient|group|member|instance)[._ -]?[iI][dD]\W{1,3}|\bssh |` + mark + `)$`)
	// After a host: more of an id, a port, a path, or kafka-go's name.
	afterHost = regexp.MustCompile(`^(?:[\w-]|:[\d~/]|/|\.\w| \(github\.com/)`)
	// A JVM's name, a unit of systemd, and a frame or a file.
	notEmail = regexp.MustCompile(`^\d{1,7}@.*\d|\.(?:service|socket|scope|slice|java|jar|js|go|log)$`)
)

func (r *Redactor) removeEmails(line string) string {
	if !mayHoldEmail(line) {
		return line
	}
	return r.removeSpans(line, email, emailAddress.FindAllStringIndex(line, -1), func(start, end int) bool {
		address := line[start:end]
		// A member id is its client id and a dash, which may be in one row.
		isHost := beforeHost.MatchString(line[max(0, start-longestName):start]) || afterHost.MatchString(line[end:]) ||
			notEmail.MatchString(address) || strings.HasPrefix(address, mark) || strings.Contains(line, address+"-")
		return !isHost && (strings.IndexByte(line, '@') < start || !transcript.IsPrompt(line))
	})
}

// mayHoldEmail spares Object@1a2b and orders-0@15 the regular expression.
func mayHoldEmail(line string) bool {
	for rest, found := line, true; found; {
		if _, rest, found = strings.Cut(rest, "@"); found {
			host := rest[:min(len(rest), longestName)]
			if dot := strings.IndexAny(host, ". ,)]"); dot > 0 && host[dot] == '.' {
				return true
			}
		}
	}
	return strings.Contains(line, "%40") || strings.Contains(line, `\u0040`)
}

// removeSpans masks those of the spans that are secret.
func (r *Redactor) removeSpans(line, kind string, spans [][]int, isSecret func(start, end int) bool) string {
	var kept strings.Builder
	from := 0
	for _, span := range spans {
		start, end := span[0], span[1]
		if start > 0 && line[start-1] == '\\' {
			start++ // the letter of an escape
		}
		if start < from || !isSecret(start, end) {
			continue
		}
		kept.WriteString(line[from:start])
		if strings.HasSuffix(strings.TrimSuffix(line[:start], " "), `":`) && isDigit(line[start]) && line[0] == '{' {
			kept.WriteString(quotedLike(line[:start]))
		} else {
			kept.WriteString(mark)
		}
		r.Counts[kind]++
		from = end
	}
	if from == 0 {
		return line
	}
	return kept.String() + line[from:]
}

// quotedLike is the mark in the quotes of the key before it, so that JSON stays valid where a number was.
func quotedLike(before string) string {
	key := before[:strings.LastIndexByte(before, '"')]
	quote := key[len(strings.TrimRight(key, `\`)):] + `"`
	return quote + mark + quote
}

var (
	cardNumber = regexp.MustCompile(`\d{14,19}|\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}`)
	// The first digits and the lengths of Visa, Mastercard, Mir, American Express, Diners, JCB, Discover and UnionPay.
	// No time since 1970 has such a start and length, in any unit.
	issued = regexp.MustCompile(`^(?:(?:4\d|5[1-5]|2[2-7]|35|6[045])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{14,17})$`)
	// Before a number of Kafka's, a fraction, a part of an id, or a table's next column.
	beforeNumber = regexp.MustCompile(`(?i)(?:(?:offsets?|position|lag|epoch|bytes|timestamp|session_?id|thread_?id)\W{0,4}|` +
		`[\da-z_@]|\d\.|(?:\d|\b[\da-f]{4,8})-|(?:^|\s)\d+\s+)$`)
	afterNumber = regexp.MustCompile(`^(?:\w|[.-]\d)`)
	separators  = strings.NewReplacer(" ", "", "-", "")
)

func (r *Redactor) removeCards(line string) string {
	return r.removeSpans(line, card, cardNumber.FindAllStringIndex(line, -1), func(start, end int) bool {
		digits := separators.Replace(line[start:end])
		return passesLuhn([]byte(digits)) && issued.MatchString(digits) &&
			!beforeNumber.MatchString(line[max(0, start-longestName):start]) && !afterNumber.MatchString(line[end:])
	})
}

func passesLuhn(digits []byte) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}

var ibanStart = regexp.MustCompile(`\b[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}`)

// ibanLengths lists the countries by the length of their IBANs.
var ibanLengths = map[int]string{
	15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
	22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "LY PT ST",
	26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HU LB NI PL SV", 29: "BR EG PS QA UA",
	30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}

func (r *Redactor) removeIBANs(line string) string {
	spans := ibanStart.FindAllStringIndex(line, -1)
	for _, span := range spans {
		span[1] = span[0] + lengthOfIBAN(line[span[0]:span[1]])
	}
	return r.removeSpans(line, iban, spans, func(start, end int) bool { return end > start && !afterNumber.MatchString(line[end:]) })
}

// lengthOfIBAN returns how much of text is a valid IBAN, or 0.
func lengthOfIBAN(text string) int {
	for end := range len(text) + 1 {
		compact := strings.ReplaceAll(text[:end], " ", "")
		if !strings.Contains(ibanLengths[len(compact)], text[:2]) {
			continue
		}
		remainder := 0
		for _, c := range []byte(compact[4:] + compact[:4]) {
			if isDigit(c) {
				remainder = (remainder*10 + int(c-'0')) % 97
			} else {
				remainder = (remainder*100 + int(c-'A') + 10) % 97
			}
		}
		if remainder == 1 {
			return end
		}
	}
	return 0
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
