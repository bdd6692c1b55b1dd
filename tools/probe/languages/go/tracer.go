// Added by tlafit: logs the values that probes read. It keeps to the language of Go 1.12, since a module's go
// directive may be that old, and prefixes its names, since it may have to share the probed package.
package tlafit_tracer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"reflect"
	"runtime"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"
	"unsafe"
)

const (
	tlafitMaxDepth = 24
	tlafitMaxBytes = 256 * 1024
	tlafitTooLarge = "the value is cyclic, too deep or too large: record only the parts that the spec needs"
	tlafitSlots    = 1 << 16
)

var (
	tlafitOnce              sync.Once
	tlafitFolder, tlafitKey string
	tlafitShared            *os.File
	tlafitStart             = tlafitClock()
	tlafitEnums             sync.Map
	// Go has no goroutine-local storage, so a goroutine holds the slot of its id while it is inside a probe.
	tlafitHolders, tlafitCounts [tlafitSlots]int64
)

// The package time gives the monotonic clock only from the start of the process.
//
//go:linkname tlafitClock runtime.nanotime
func tlafitClock() int64

// TlafitTracerEnums takes members of enums that may have no String method, each followed by its name.
func TlafitTracerEnums(pairs ...interface{}) bool {
	for i := 0; i < len(pairs); i += 2 {
		tlafitEnums.LoadOrStore(pairs[i], pairs[i+1])
	}
	return true
}

// TlafitTracerLog logs what read returns, unless that is nil. A panic in read is logged, and goes no further.
func TlafitTracerLog(tag string, read func() []interface{}) {
	tlafitOnce.Do(func() {
		tlafitFolder, tlafitKey = os.Getenv("TLAFIT_TRACER_LOG"), os.Getenv("TLAFIT_TRACER_KEY")
		if tlafitFolder != "" && os.Getenv("TLAFIT_TRACER_LOCK_FREE") == "" {
			tlafitShared = tlafitOpen("all")
		}
	})
	if tlafitFolder == "" {
		return
	}
	thread := tlafitThread()
	slot := thread % tlafitSlots
	for !atomic.CompareAndSwapInt64(&tlafitHolders[slot], 0, thread) {
		if atomic.LoadInt64(&tlafitHolders[slot]) == thread {
			return
		}
		runtime.Gosched()
	}
	defer atomic.StoreInt64(&tlafitHolders[slot], 0)
	payload := tlafitPayload(read)
	if payload == "" {
		return
	}
	_, caller, _, _ := runtime.Caller(1)
	record := fmt.Sprintf("%d %d %x.%d:%d %d %s %s\t%s", os.Getpid(), thread, tlafitStart, slot, tlafitCounts[slot],
		tlafitClock(), tag, caller, payload)
	tlafitCounts[slot]++
	check := fnv.New32a()
	check.Write([]byte(tlafitKey + record))
	log := tlafitShared
	if log == nil {
		log = tlafitOpen(fmt.Sprintf("%d-%d", os.Getpid(), thread))
		defer log.Close()
	}
	fmt.Fprintf(log, "%d %s\n", check.Sum32(), record)
}

func tlafitThread() int64 {
	var header [40]byte
	thread, _ := strconv.ParseInt(string(bytes.Fields(header[:runtime.Stack(header[:], false)])[1]), 10, 64)
	return thread
}

func tlafitOpen(name string) *os.File {
	log, err := os.OpenFile(tlafitFolder+"/"+name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0600)
	if err != nil {
		fmt.Fprintln(os.Stderr, "tlafit:", err)
	}
	return log
}

func tlafitPayload(read func() []interface{}) (payload string) {
	defer func() {
		if fault := recover(); fault != nil {
			payload = tlafitText(fmt.Sprint("panic: ", fault))
		}
	}()
	if values := read(); values != nil {
		return tlafitValue(reflect.ValueOf(values), 0)
	}
	return ""
}

func tlafitText(text string) string {
	if !utf8.ValidString(text) {
		return fmt.Sprintf(`"0x%x"`, text)
	}
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// tlafitJoin puts items, with commas between them, in the place of the verb in form.
func tlafitJoin(form string, count int, item func(int) string) string {
	var items []string
	for i, size := 0, 0; i < count; i++ {
		if size > tlafitMaxBytes {
			panic(tlafitTooLarge)
		}
		items = append(items, item(i))
		size += len(items[i]) + 1
	}
	return fmt.Sprintf(form, strings.Join(items, ","))
}

func tlafitValue(v reflect.Value, depth int) string {
	if depth > tlafitMaxDepth {
		panic(tlafitTooLarge)
	}
	inner := func(part reflect.Value) string { return tlafitValue(part, depth+1) }
	kind := v.Kind()
	if !v.IsValid() || (kind == reflect.Ptr || kind == reflect.Interface) && v.IsNil() {
		return "null"
	}
	if text := tlafitNamed(v); text != "" {
		return text
	}
	switch {
	case kind == reflect.Ptr || kind == reflect.Interface:
		return inner(v.Elem())
	case kind == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case kind >= reflect.Int && kind <= reflect.Int64:
		return strconv.FormatInt(v.Int(), 10)
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		return strconv.FormatUint(v.Uint(), 10)
	case kind == reflect.Float32 || kind == reflect.Float64:
		number := strconv.FormatFloat(v.Float(), 'g', -1, 64)
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return tlafitText(number)
		}
		return number
	case kind == reflect.String:
		return tlafitText(v.String())
	case (kind == reflect.Slice || kind == reflect.Array) && v.Type().Elem() == reflect.TypeOf(byte(0)):
		content := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(content), v)
		if bytes.IndexFunc(content, func(r rune) bool { return r < ' ' || r > '~' }) >= 0 {
			return fmt.Sprintf(`"0x%x"`, content)
		}
		return tlafitText(string(content))
	case kind == reflect.Slice || kind == reflect.Array:
		return tlafitJoin("[%s]", v.Len(), func(i int) string { return inner(v.Index(i)) })
	case kind == reflect.Map:
		return tlafitMap(v, inner)
	case kind == reflect.Struct:
		return tlafitStruct(v, inner)
	}
	panic("a " + v.Type().String() + " cannot be recorded")
}

// tlafitNamed writes the values that stand for something other than their parts: times, errors and enums.
func tlafitNamed(v reflect.Value) string {
	if known, is := v.Interface().(time.Time); is && known.IsZero() {
		return "0"
	} else if is {
		return strconv.FormatInt(known.UnixNano(), 10)
	} else if known, is := v.Interface().(error); is && v.Kind() != reflect.Interface {
		return tlafitText(known.Error())
	} else if v.Kind() < reflect.Int || v.Kind() > reflect.Uint64 || v.Type() == reflect.TypeOf(time.Second) {
		return ""
	} else if known, is := v.Interface().(fmt.Stringer); is {
		return tlafitText(known.String())
	} else if name, is := tlafitEnums.Load(v.Interface()); is {
		return tlafitText(name.(string))
	}
	return ""
}

func tlafitMap(v reflect.Value, inner func(reflect.Value) string) string {
	keys := v.MapKeys()
	if element := v.Type().Elem(); element.Kind() == reflect.Struct && element.NumField() == 0 {
		return tlafitJoin(`{"$set":[%s]}`, len(keys), func(i int) string { return inner(keys[i]) })
	}
	whole, entry := `{"$map":[%s]}`, "[%s,%s]"
	if v.Type() == reflect.TypeOf(map[string]interface{}{}) {
		sort.Slice(keys, func(i, j int) bool { return keys[i].String() < keys[j].String() })
		whole, entry = "{%s}", "%s:%s"
	}
	return tlafitJoin(whole, len(keys), func(i int) string {
		return fmt.Sprintf(entry, inner(keys[i]), inner(v.MapIndex(keys[i])))
	})
}

// tlafitStruct leaves out locks, channels, functions and the bookkeeping of protocol buffers.
func tlafitStruct(v reflect.Value, inner func(reflect.Value) string) string {
	if !v.CanAddr() {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	if v.Type().PkgPath() == "sync/atomic" {
		return inner(v.Addr().MethodByName("Load").Call(nil)[0])
	}
	_, message := v.Addr().Interface().(interface{ ProtoMessage() })
	var fields []reflect.StructField
	for i := 0; i < v.NumField(); i++ {
		field := v.Type().Field(i)
		held := field.Type
		if held.Kind() == reflect.Ptr {
			held = held.Elem()
		}
		bookkeeping := message && (field.PkgPath != "" || strings.HasPrefix(field.Name, "XXX_"))
		machinery := held.Kind() == reflect.Chan || held.Kind() == reflect.Func || held.PkgPath() == "sync"
		if !bookkeeping && !machinery && field.Name != "_" {
			fields = append(fields, field)
		}
	}
	return tlafitJoin("{%s}", len(fields), func(i int) string {
		// Reflection gives an unexported field's value only through its address.
		address := unsafe.Pointer(v.Field(fields[i].Index[0]).UnsafeAddr())
		return tlafitText(fields[i].Name) + ":" + inner(reflect.NewAt(fields[i].Type, address).Elem())
	})
}
