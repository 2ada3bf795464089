package literal

import (
	"strings"
	"sync"
)

// everydayWords fill the logs of most services. Their grams would stop the
// search on nearly every line. The list bears on speed only.
const everydayWords = ` the and for with from into that this was has have not will been are after before when while
 request requests response received receive sending sent send service server reserved client user session account customer
 order orders payment product price priced item message messages event events record status state success successfully completed
 started starting finished created updated deleted saved found loaded loading fetching returned result value values data database
 connection connected connect controller repository handler manager provider application context config configuration transaction
 current cache query select where insert execute executor thread pool http https post content token auth authentication
 authorization info debug trace time timestamp level logger version number count total size type name class method operation
 information accepted assigned group member consumer producer partition topic available valid invalid template expected
 internal com.example. org.springframework. management .client. component document shipment comment parent agent `

var everydayGrams = sync.OnceValue(func() map[string]bool {
	grams, text := map[string]bool{}, strings.ReplaceAll(everydayWords, "\n", "")
	for word := range strings.FieldsSeq(text) {
		word = " " + word + " "
		for i := 0; i+gramSize <= len(word); i++ {
			grams[word[i:i+gramSize]] = true
		}
	}
	return grams
})

// rarestWindow picks the part of a literal that ordinary text is least likely to hold.
func rarestWindow(text string) int {
	if len(text) == MinLength {
		return -1
	}
	best, bestScore := 0, 0
	for start := 0; start+window <= len(text); start++ {
		if score := rarity(text[start : start+window]); start == 0 || score > bestScore {
			best, bestScore = start, score
		}
	}
	return best
}

func rarity(part string) (score int) {
	const commonFirst, everydayPenalty = " etoirnsacdlpumgfhbvywkxjqz", 1000
	// The middle bytes are in all three grams, so they count most.
	for i, weight := range [window]int{1, 2, 3, 3, 2, 1} {
		rank := strings.IndexByte(commonFirst, part[i])
		if rank < 0 {
			rank = len(commonFirst) / 2
		}
		score += weight * rank
	}
	for i := range stride {
		if everydayGrams()[part[i:i+gramSize]] {
			score -= everydayPenalty
		}
	}
	return score
}
