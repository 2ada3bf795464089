package transcript

import (
	"slices"
	"strings"
)

// monthNames holds what `date` prints in English, German, French, Spanish,
// Portuguese, Italian, Dutch and Russian.
var monthNames = [12]string{
	"jan january januar jän janv janvier ene enero gen янв января",
	"feb february februar févr février febrero fev фев февраля",
	"mar march mär märz mrz mars marzo mrt мар марта",
	"apr april avr avril abr abril апр апреля",
	"may mai mayo mag mei мая май",
	"jun june juni juin junio giu июн июня",
	"jul july juli juil juillet julio lug июл июля",
	"aug august août ago agosto авг августа",
	"sep sept september septembre septiembre set сен сентября",
	"oct october okt oktober octobre octubre out ott окт октября",
	"nov november novembre noviembre ноя ноября",
	"dec december dez dezember déc décembre dic diciembre дек декабря",
}

var monthByName = func() map[string]int {
	months := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			months[name] = i + 1
		}
	}
	return months
}()

// dayWords are weekdays in the same languages and Korean, and the small words between the parts of a date.
var dayWords = strings.Fields(`
	mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday
	mo di mi do fr sa so montag dienstag mittwoch donnerstag freitag samstag sonntag
	lun mar mer jeu ven sam dim lundi mardi mercredi jeudi vendredi samedi dimanche
	mié jue vie sáb dom seg ter qua qui sex gio sab ma wo vr za zo пн вт ср чт пт сб вс
	월 화 수 목 금 토 일 at de um à г t`)

func isDayWord(word string) bool {
	return slices.Contains(dayWords, word) ||
		strings.HasPrefix(word, "星期") || strings.HasSuffix(word, "曜日") || strings.HasSuffix(word, "요일")
}

var halvesOfDay = map[string]string{"上午": "a", "下午": "p", "午前": "a", "午後": "p", "오전": "a", "오후": "p"}
