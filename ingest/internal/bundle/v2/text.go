package v2

import (
	"reflect"
	"sync"
)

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
	rewriteEntry()(reflect.ValueOf(e), replace)
}

// rewriter rewrites the values of one type. Working that out once spares a search of each row's fields for text.
type rewriter func(value reflect.Value, replace func(Text, string) string)

var rewriteEntry = sync.OnceValue(func() rewriter { return rewriterOf(reflect.TypeFor[*Entry]()) })

// rewriterOf returns nil for a type that holds no text.
func rewriterOf(of reflect.Type) rewriter {
	switch of.Kind() {
	case reflect.String:
		if holds, isText := reflect.TypeAssert[Text](reflect.Zero(of)); isText {
			return func(value reflect.Value, replace func(Text, string) string) {
				if value.Len() > 0 {
					value.SetString(replace(holds, value.String()))
				}
			}
		}
	case reflect.Pointer:
		if rewrite := rewriterOf(of.Elem()); rewrite != nil {
			return func(value reflect.Value, replace func(Text, string) string) {
				if !value.IsNil() {
					rewrite(value.Elem(), replace)
				}
			}
		}
	case reflect.Slice:
		if rewrite := rewriterOf(of.Elem()); rewrite != nil {
			return func(value reflect.Value, replace func(Text, string) string) {
				for i := range value.Len() {
					rewrite(value.Index(i), replace)
				}
			}
		}
	case reflect.Map:
		return mapRewriter(of)
	case reflect.Struct:
		return structRewriter(of)
	}
	return nil
}

func mapRewriter(of reflect.Type) rewriter {
	byType := map[reflect.Type]rewriter{of.Key(): rewriterOf(of.Key()), of.Elem(): rewriterOf(of.Elem())}
	return func(value reflect.Value, replace func(Text, string) string) {
		value.Set(mapEntries(of, value, func(to, from reflect.Value) {
			if to.Set(from); byType[to.Type()] != nil {
				byType[to.Type()](to, replace)
			}
		}))
	}
}

func structRewriter(of reflect.Type) rewriter {
	var indexes []int
	var rewriters []rewriter
	for field := range of.Fields() {
		if !field.IsExported() {
			continue
		}
		if rewrite := rewriterOf(field.Type); rewrite != nil {
			indexes, rewriters = append(indexes, field.Index[0]), append(rewriters, rewrite)
		}
	}
	if indexes == nil {
		return nil
	}
	return func(value reflect.Value, replace func(Text, string) string) {
		for i, index := range indexes {
			rewriters[i](value.Field(index), replace)
		}
	}
}
