package v2

import "reflect"

// What stored text holds. No shape has a bare string, so anonymizing can't miss a field.
type (
	HostName   string // or an address
	Endpoint   string // a host, often with a port
	PodName    string // or that of a container or a workload
	Namespace  string
	ImageName  string // its repository or its tag
	GroupName  string
	TopicName  string
	ClientName string // a client, instance or member id
	StreamName string // the prefix of a line in a merged log; empty for the entry's own log
	ThreadName string // as a log prints it, which may be only its end
	FreeText   string // may hold any name
	Warning    string // ours, but it may quote a line that was not understood
	Code       string // a method or a source file
	Nameless   string // holds none of the user's names, such as a setting's key
)

// Text is any of the types above.
type Text interface{ text() }

func (HostName) text()   {}
func (Endpoint) text()   {}
func (PodName) text()    {}
func (Namespace) text()  {}
func (ImageName) text()  {}
func (GroupName) text()  {}
func (TopicName) text()  {}
func (ClientName) text() {}
func (StreamName) text() {}
func (ThreadName) text() {}
func (FreeText) text()   {}
func (Warning) text()    {}
func (Code) text()       {}
func (Nameless) text()   {}

// Rewrite replaces all text that is not empty, map keys too. It gives each with the zero value of its type.
func (e *Entry) Rewrite(replace func(holds Text, text string) string) {
	rewrite(reflect.ValueOf(e), replace)
}

func rewrite(value reflect.Value, replace func(Text, string) string) {
	switch value.Kind() {
	case reflect.String:
		if value.Len() == 0 {
			return
		}
		if holds, isText := reflect.TypeAssert[Text](reflect.Zero(value.Type())); isText {
			value.SetString(replace(holds, value.String()))
		}
	case reflect.Pointer:
		rewrite(value.Elem(), replace)
	case reflect.Slice:
		for i := range value.Len() {
			rewrite(value.Index(i), replace)
		}
	case reflect.Map:
		value.Set(mapEntries(value.Type(), value, func(to, from reflect.Value) {
			to.Set(from)
			rewrite(to, replace)
		}))
	case reflect.Struct:
		for i := range value.NumField() {
			if member := value.Field(i); member.Kind() > reflect.Float64 && member.CanSet() {
				rewrite(member, replace)
			}
		}
	}
}
