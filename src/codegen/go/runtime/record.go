package loam

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path"
	"reflect"
	"runtime"
	"strings"
	"unicode/utf8"
)

var recordPath = os.Getenv("LOAM_PROGRAM_RECORD")

func init() {
	appendEntry(entry{"format": 1})
	if recordPath == "" {
		fmt.Fprintln(os.Stderr, `Nothing is kept unless Loam runs this: try "loam plan".`)
	}
}

// entry is one line of the record, from which Loam makes the configuration.
type entry = map[string]any

func appendEntry(line entry) {
	if recordPath == "" {
		return
	}
	file, err := os.OpenFile(recordPath, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		defer file.Close()
		err = json.NewEncoder(file).Encode(line)
	}
	if err != nil {
		fail(err.Error())
	}
}

// callers gives the file and line of each frame of the program, innermost first.
func callers() [][2]any {
	counters := make([]uintptr, 32)
	frames := runtime.CallersFrames(counters[:runtime.Callers(1, counters)])
	own, more := frames.Next()
	sdk := path.Dir(path.Dir(own.File)) + "/"
	var stack [][2]any
	for more {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.File, sdk) && !isStandard(frame.Function) {
			stack = append(stack, [2]any{frame.File, frame.Line})
		}
	}
	return stack
}

func isStandard(function string) bool {
	for _, name := range []string{"runtime.", "fmt.", "encoding/json."} {
		if strings.HasPrefix(function, name) {
			return true
		}
	}
	return false
}

// fail exits, since fmt would turn a panic into text and the program would go on with that.
func fail(problem string) {
	for _, frame := range callers() {
		fmt.Fprintf(os.Stderr, "%s:%d: ", frame[0], frame[1])
		break
	}
	fmt.Fprintln(os.Stderr, problem)
	os.Exit(1)
}

// record drops the meta-arguments that have their zero value.
func record(line, meta entry) {
	set := entry{}
	for name, value := range meta {
		if value != nil && !reflect.ValueOf(value).IsZero() {
			set[name] = encode(value)
		}
	}
	line["meta"], line["at"] = set, callers()
	appendEntry(line)
}

// encodeFields takes the fields that have a loam tag.
func encodeFields(value reflect.Value, withNulls bool) entry {
	members := entry{}
	for i := range value.NumField() {
		name, tagged := value.Type().Field(i).Tag.Lookup("loam")
		if field := value.Field(i); tagged && !field.IsZero() {
			members[name] = encode(field.Interface())
		} else if tagged && withNulls {
			members[name] = nil
		}
	}
	return members
}

func encode(value any) any {
	reflected := reflect.ValueOf(value)
	if value == nil || reflected.Kind() == reflect.Pointer && reflected.IsNil() {
		return nil
	}
	reflected = reflect.Indirect(reflected)
	switch typed := value.(type) {
	case Value:
		if node := typed.expr().node; node != nil {
			return *node
		}
		return nil
	case interface{ block() Block }:
		if node := typed.block().repeated; node != nil {
			return node
		}
		return entry{"object": encodeFields(reflected, false)}
	case interface{ object() }:
		return entry{"object": encodeFields(reflected, true)}
	}
	return encodePlain(reflected)
}

// unicodeText refuses the bytes that encoding/json would turn into U+FFFD.
func unicodeText(text string) string {
	if !utf8.ValidString(text) {
		fail("a configuration cannot hold text that is not Unicode")
	}
	return text
}

func encodePlain(value reflect.Value) any {
	switch kind := value.Kind(); {
	case kind == reflect.String:
		return unicodeText(value.String())
	case kind == reflect.Bool:
		return value.Bool()
	case value.CanInt():
		return value.Int()
	case value.CanUint():
		return value.Uint()
	case value.CanFloat() && !math.IsNaN(value.Float()) && !math.IsInf(value.Float(), 0):
		return value.Float()
	case kind == reflect.Slice || kind == reflect.Array:
		items := make([]any, value.Len())
		for i := range items {
			items[i] = encode(value.Index(i).Interface())
		}
		return items
	case kind == reflect.Map && value.Type().Key().Kind() == reflect.String:
		members := entry{}
		for pair := value.MapRange(); pair.Next(); {
			members[unicodeText(pair.Key().String())] = encode(pair.Value().Interface())
		}
		return entry{"object": members}
	}
	fail("a configuration cannot hold this " + value.Type().String())
	return nil
}
