// Added by tlafit: switches small changes to the code on, notes which were reached, and pauses threads.
// Threads race on the flags here, since anything that ordered them could hide a race in the target.
package tlafit_tracer

import (
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const tlafitIds = 1 << 20

var (
	tlafitMutant, _             = strconv.Atoi(os.Getenv("TLAFIT_TRACER_MUTANT"))
	tlafitSeed, _               = strconv.ParseInt(os.Getenv("TLAFIT_SEED"), 10, 64)
	tlafitHits                  = os.Getenv("TLAFIT_TRACER_HITS")
	tlafitPauses                = os.Getenv("TLAFIT_TRACER_PAUSES")
	tlafitSeen                  [tlafitIds]bool
	tlafitArrivals, tlafitSlept [tlafitIds]uint32
)

func tlafitAppend(path, text string) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0600); err == nil {
		file.WriteString(text)
		file.Close()
	}
}

//go:norace
func tlafitOn(id int) bool {
	if !tlafitSeen[id%tlafitIds] {
		tlafitAppend(tlafitHits, strconv.Itoa(id)+"\n")
		tlafitSeen[id%tlafitIds] = true
	}
	return id == tlafitMutant
}

func TlafitTracerTest(site int, value bool) bool {
	tlafitOn(site)
	if value {
		return !tlafitOn(site + 1)
	}
	return tlafitOn(site + 2)
}

func TlafitTracerEdge(site int, value, moved bool) bool {
	tlafitOn(site)
	return value != (value != moved && tlafitOn(site+1))
}

func TlafitTracerKeeps(site int) bool {
	tlafitOn(site)
	return !tlafitOn(site + 1)
}

// TlafitTracerAssigns is TlafitTracerKeeps for an assignment that calls TlafitTracerAssigned when it is done.
func TlafitTracerAssigns(site int) bool {
	tlafitOn(site)
	return site+1 != tlafitMutant || !tlafitOn(site+1)
}

func TlafitTracerAssigned(site int, before, after interface{}) {
	old, now := reflect.ValueOf(before), reflect.ValueOf(after)
	kind := old.Kind()
	same := false
	if kind == reflect.Slice && now.Kind() == kind {
		same = old.IsNil() && now.IsNil()
	} else if kind <= reflect.Complex128 || kind == reflect.String || kind == reflect.Ptr {
		same = before == after
	}
	if !same {
		tlafitOn(site + 1)
	}
}

//go:norace
func TlafitTracerPause(site int, oneIn, mostMicros uint64, budget int64) {
	slot := site % tlafitIds
	// The main goroutine of a test only waits.
	alone := 1
	if len(os.Args) > 0 && strings.HasSuffix(os.Args[0], ".test") {
		alone = 2
	}
	if tlafitSlept[slot] >= 40 || runtime.NumGoroutine() <= alone {
		return
	}
	tlafitArrivals[slot]++
	draw := uint64(tlafitSeed)<<40 + uint64(site)<<20 + uint64(tlafitArrivals[slot])
	for round := 0; round < 3; round++ {
		draw = (draw ^ draw>>31) * 0x9e3779b97f4a7c15
	}
	if draw>>48%oneIn != 0 {
		return
	}
	if thread := tlafitThread(); atomic.LoadInt64(&tlafitHolders[thread%tlafitSlots]) == thread {
		return
	}
	tlafitSlept[slot]++
	if spent, err := os.Stat(tlafitPauses); err == nil && spent.Size() < budget {
		micros := draw >> 16 % mostMicros
		tlafitAppend(tlafitPauses, strings.Repeat(".", int(micros/1000+1)))
		time.Sleep(time.Duration(micros) * time.Microsecond)
	}
}
