/* Added by tlafit: switches small changes to the code on, notes which were reached, and pauses threads.
   Every access here is relaxed, since anything that ordered threads could hide a race in the target. */
#ifndef TLAFIT_TRACER_SWITCHES_H
#define TLAFIT_TRACER_SWITCHES_H
#pragma GCC system_header

/* The compiler no longer sees that two conditions agree, or that an operand is a constant. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wmisleading-indentation"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wsometimes-uninitialized"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#ifdef __cplusplus
typedef bool tlafit_tracer_truth;
#else
typedef int tlafit_tracer_truth;
#endif

#define TLAFIT_TRACER_IDS (1 << 18)
#define TLAFIT_TRACER_COUNT(id) (&tlafit_tracer_counts[(id) % TLAFIT_TRACER_IDS])

/* For an id, 1 once it was reached and 2 if it is switched on. For a pause, its arrivals, and in the next place how
   often it slept. Weak, so that all files share them. */
__attribute__((weak, visibility("default"))) unsigned tlafit_tracer_counts[TLAFIT_TRACER_IDS];

static inline unsigned long long tlafit_tracer_number(const char *name) {
  const char *text = getenv(name);
  return text ? strtoull(text, NULL, 10) : 0;
}

static inline void tlafit_tracer_append(const char *name, const char *format, int number) {
  const char *path = getenv(name);
  FILE *file = path ? fopen(path, "a") : NULL;
  if (!file) return;
  fprintf(file, format, number, 0);
  fclose(file);
}

static inline tlafit_tracer_truth tlafit_tracer_on(int id) {
  unsigned state = __atomic_load_n(TLAFIT_TRACER_COUNT(id), __ATOMIC_RELAXED);
  if (state == 0) {
    int saved = errno;
    tlafit_tracer_append("TLAFIT_TRACER_HITS", "%d\n", id);
    state = tlafit_tracer_number("TLAFIT_TRACER_MUTANT") == (unsigned)id ? 2 : 1;
    __atomic_store_n(TLAFIT_TRACER_COUNT(id), state, __ATOMIC_RELAXED);
    errno = saved;
  }
  return state == 2;
}

static inline tlafit_tracer_truth tlafit_tracer_test(int site, tlafit_tracer_truth value) {
  tlafit_tracer_on(site);
  return value != tlafit_tracer_on(site + (value ? 1 : 2));
}

static inline tlafit_tracer_truth tlafit_tracer_keeps(int site) {
  tlafit_tracer_on(site);
  return !tlafit_tracer_on(site + 1);
}

/* Equal operands are those that compare alike in both orders. */
static inline tlafit_tracer_truth tlafit_tracer_edge(int site, tlafit_tracer_truth value, tlafit_tracer_truth swapped) {
  tlafit_tracer_on(site);
  return value != (value == swapped && tlafit_tracer_on(site + 1));
}

static inline void tlafit_tracer_pause(int site, unsigned one_in, unsigned most_micros, long budget) {
  int saved = errno, round;
  const char *path = getenv("TLAFIT_TRACER_PAUSES");
  struct stat found;
  unsigned long long draw = (tlafit_tracer_number("TLAFIT_SEED") << 40) + ((unsigned long long)site << 20) +
                            __atomic_fetch_add(TLAFIT_TRACER_COUNT(site), 1, __ATOMIC_RELAXED);
  for (round = 0; round < 3; round++) draw = (draw ^ draw >> 31) * 0x9e3779b97f4a7c15ULL;
  /* Linux gives that folder a link for each thread, and two more. */
  if (path && (draw >> 48) % one_in == 0 && __atomic_load_n(TLAFIT_TRACER_COUNT(site + 1), __ATOMIC_RELAXED) < 40 &&
      !(stat("/proc/self/task", &found) == 0 && found.st_nlink == 3)) {
    int millis = (int)((draw >> 16) % most_micros / 1000 + 1);
    __atomic_fetch_add(TLAFIT_TRACER_COUNT(site + 1), 1, __ATOMIC_RELAXED);
    if (stat(path, &found) == 0 && found.st_size < budget) {
      tlafit_tracer_append("TLAFIT_TRACER_PAUSES", "%*d", millis);
      poll(NULL, 0, millis);
    }
  }
  errno = saved;
}

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

/* A reference to a constant member would need a definition that the target may not have. */
template <class T, class Value = typename std::decay<T>::type>
using tlafit_tracer_operand = typename std::conditional<std::is_scalar<Value>::value, Value, T &&>::type;

template <class Left, class Right> struct tlafit_tracer_operands {
  tlafit_tracer_operand<Left> left;
  tlafit_tracer_operand<Right> right;
  bool lt(int site) { return tlafit_tracer_edge(site, left < right, right < left); }
  bool le(int site) { return tlafit_tracer_edge(site, left <= right, right <= left); }
  bool gt(int site) { return tlafit_tracer_edge(site, left > right, right > left); }
  bool ge(int site) { return tlafit_tracer_edge(site, left >= right, right >= left); }
};
}
/* Braces evaluate in order, and temporaries live as long as they did. */
#define TLAFIT_TRACER_EDGE(site, name, op, a, b) (tlafit_tracer_operands<decltype(a), decltype(b)>{a, b}.name(site))
#else
#define TLAFIT_TRACER_EDGE(site, name, op, a, b)                                     \
  __extension__({                                                                    \
    __typeof__(1 ? a : a) tlafit_left##site = a;                                     \
    __typeof__(1 ? b : b) tlafit_right##site = b;                                    \
    tlafit_tracer_edge(site, tlafit_left##site op tlafit_right##site, tlafit_right##site op tlafit_left##site); \
  })
#endif
#endif
