/* Added by tlafit: logs the values that probes read. For C99 or C++11 and later, with GCC or Clang. */
#ifndef TLAFIT_TRACER_H
#define TLAFIT_TRACER_H
#pragma GCC system_header

/* The probes must get through a build with -Werror. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wclobbered"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wmisleading-indentation"
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wredundant-decls"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* On macOS the other languages read the first of these. Strict ISO C hides them all. */
#if defined CLOCK_UPTIME_RAW
#define TLAFIT_CLOCK CLOCK_UPTIME_RAW
#elif defined CLOCK_MONOTONIC
#define TLAFIT_CLOCK CLOCK_MONOTONIC
#else
#define TLAFIT_CLOCK 1
int clock_gettime(int, struct timespec *);
#endif

#define TLAFIT_MAX_BYTES (256 * 1024)
#define TLAFIT_COUNT(array) (sizeof(array) / sizeof *(array))

/* JSON text that can still grow, and the text that ends it. It lives until its probe ends. */
typedef struct tlafit_json {
  char *text;
  size_t length, capacity, items;
  const char *ending;
  struct tlafit_json *older;
} *tlafit_value;

struct tlafit_thread {
  /* The probe that the thread is in, if any. */
  const char *tag, *file, *fault;
  tlafit_value values, newest;
  jmp_buf escape;
  int saved_errno;
  long pid, number, count;
  long long since;
};

/* Weak, so that all probed files share them. */
#define TLAFIT_SHARED __attribute__((weak, visibility("default")))
TLAFIT_SHARED __thread struct tlafit_thread tlafit_tracer_thread;
TLAFIT_SHARED long tlafit_tracer_threads;

static inline void tlafit_fail(const char *why) {
  tlafit_tracer_thread.fault = why;
  longjmp(tlafit_tracer_thread.escape, 1);
}

/* ---- Values ---- */

static inline tlafit_value tlafit_append(tlafit_value value, const char *text) {
  size_t length = strlen(text);
  if (value->length + length > TLAFIT_MAX_BYTES && tlafit_tracer_thread.tag) {
    tlafit_fail("the value is too large: record only the parts that the spec needs");
  }
  if (value->length + length >= value->capacity) {
    value->capacity = 2 * (value->length + length) + 32;
    if (!(value->text = (char *)realloc(value->text, value->capacity))) abort();
  }
  memcpy(value->text + value->length, text, length + 1);
  value->length += length;
  return value;
}

static inline tlafit_value tlafit_open(const char *text, const char *ending) {
  tlafit_value value = (tlafit_value)calloc(1, sizeof *value);
  if (!value) abort();
  value->ending = ending;
  value->older = tlafit_tracer_thread.newest;
  return tlafit_append(tlafit_tracer_thread.newest = value, text);
}

static inline tlafit_value tlafit_null(void) { return tlafit_open("null", ""); }
static inline tlafit_value tlafit_list(void) { return tlafit_open("[", "]"); }
static inline tlafit_value tlafit_set(void) { return tlafit_open("{\"$set\":[", "]}"); }
static inline tlafit_value tlafit_map(void) { return tlafit_open("{\"$map\":[", "]}"); }
static inline tlafit_value tlafit_record(void) { return tlafit_open("{", "}"); }
static inline tlafit_value tlafit_same(tlafit_value value) { return value ? value : tlafit_null(); }
static inline tlafit_value tlafit_truth(int holds) { return tlafit_open(holds ? "true" : "false", ""); }

#define TLAFIT_NUMBER(name, type, format)        \
  static inline tlafit_value name(type number) { \
    char text[48];                               \
    snprintf(text, sizeof text, format, number); \
    return tlafit_open(text, "");                \
  }
TLAFIT_NUMBER(tlafit_signed, long long, "%lld")
TLAFIT_NUMBER(tlafit_unsigned, unsigned long long, "%llu")
TLAFIT_NUMBER(tlafit_finite, double, "%.17g")

static inline tlafit_value tlafit_text(const char *bytes, size_t length) {
  tlafit_value value = tlafit_open("\"", "\"");
  for (size_t at = 0; at < length; at++) {
    char piece[8] = {bytes[at]};
    unsigned char byte = (unsigned char)bytes[at];
    if (byte < ' ' || byte == '"' || byte == '\\') snprintf(piece, sizeof piece, "\\u%04x", byte);
    tlafit_append(value, piece);
  }
  return value;
}

static inline tlafit_value tlafit_string(const char *text) {
  return text ? tlafit_text(text, strlen(text)) : tlafit_null();
}

static inline tlafit_value tlafit_float(double number) {
  return __builtin_isfinite(number) ? tlafit_finite(number) : tlafit_string(tlafit_finite(number)->text);
}

static inline tlafit_value tlafit_pointer(const volatile void *pointer) {
  if (pointer) tlafit_fail("a pointer cannot be recorded: record its fields, or use tlafit_array(items, count)");
  return tlafit_null();
}

static inline tlafit_value tlafit_nest(tlafit_value outer, const char *separator, tlafit_value inner) {
  return tlafit_append(tlafit_append(tlafit_append(outer, separator), inner->text), inner->ending);
}

static inline tlafit_value tlafit_item(tlafit_value outer, tlafit_value item) {
  return tlafit_nest(outer, outer->items++ ? "," : "", item);
}

static inline tlafit_value tlafit_entry(tlafit_value outer, tlafit_value key, tlafit_value item) {
  if (outer->ending[0] == '}') return tlafit_nest(tlafit_item(outer, key), ":", item);
  return tlafit_item(outer, tlafit_item(tlafit_item(tlafit_list(), key), item));
}

/* `names` spells the members, with commas between them. A number that is no member stays a number. */
static inline tlafit_value tlafit_member(long long number, const long long *members, size_t count, const char *names) {
  for (size_t at = 0; at < count; at++, names += strcspn(names, ",")) {
    names += strspn(names, ", ");
    if (members[at] == number) return tlafit_text(names, strcspn(names, ", "));
  }
  return tlafit_signed(number);
}

#define TLAFIT_MEMBER(number, names, ...)                                    \
  __extension__({                                                            \
    const long long tlafit_members[] = {__VA_ARGS__};                        \
    tlafit_member(number, tlafit_members, TLAFIT_COUNT(tlafit_members), names); \
  })
#define tlafit_enum(number, ...) TLAFIT_MEMBER(number, #__VA_ARGS__, __VA_ARGS__)
#define tlafit_bool(...) tlafit_truth(!!(__VA_ARGS__))
#define tlafit_add(outer, ...) tlafit_item(outer, tlafit_of(__VA_ARGS__))
#define tlafit_put(outer, key, ...) tlafit_entry(outer, tlafit_of(key), tlafit_of(__VA_ARGS__))
#define tlafit_array(items, count)                                         \
  __extension__({                                                          \
    tlafit_value tlafit_items = tlafit_list();                             \
    for (long tlafit_at = 0; tlafit_at < (long)(count); tlafit_at++) {     \
      tlafit_add(tlafit_items, (items)[tlafit_at]);                        \
    }                                                                      \
    tlafit_items;                                                          \
  })

#ifndef __cplusplus
/* An enum is compatible with its integer type, and that type with every enum: only the real one differs from these. */
enum tlafit_unsigned_enum { tlafit_unsigned_member };
enum tlafit_signed_enum { tlafit_signed_member = -1 };
#define TLAFIT_IS(type) __builtin_types_compatible_p(__typeof__(tlafit_read), type)
#define TLAFIT_NAME(type, ...)                                                                    \
  if (TLAFIT_IS(type) && !TLAFIT_IS(enum tlafit_unsigned_enum) && !TLAFIT_IS(enum tlafit_signed_enum)) { \
    tlafit_made = TLAFIT_MEMBER(strtoll(tlafit_made->text, NULL, 10), #__VA_ARGS__, __VA_ARGS__); \
  }
#define TLAFIT_POINTER_CLASS 5

/* The comma makes a plain value of a bit-field or an atomic. TLAFIT_ENUMS lists the enums that the file can see. */
#define tlafit_of(...)                                                                                      \
  __extension__({                                                                                           \
    __auto_type tlafit_read = ((void)0, (__VA_ARGS__));                                                     \
    tlafit_value tlafit_made = _Generic(tlafit_read, tlafit_value: tlafit_same, _Bool: tlafit_truth,        \
        char *: tlafit_string, const char *: tlafit_string, float: tlafit_float, double: tlafit_float,      \
        long double: tlafit_float, unsigned long: tlafit_unsigned, unsigned long long: tlafit_unsigned,     \
        default: __builtin_choose_expr(__builtin_classify_type(tlafit_read) == TLAFIT_POINTER_CLASS,        \
                                       tlafit_pointer, tlafit_signed))(tlafit_read);                        \
    TLAFIT_ENUMS(TLAFIT_NAME) tlafit_made;                                                                  \
  })
#endif

/* ---- The log ---- */

#ifdef SA_NODEFER
static const int tlafit_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
TLAFIT_SHARED struct sigaction tlafit_tracer_actions[TLAFIT_COUNT(tlafit_signals)];

/* A crash outside a probe happens again on return, under the action that the target had. */
static void tlafit_on_crash(int number) {
  if (tlafit_tracer_thread.tag && number == SIGABRT) tlafit_fail("abort or failed assertion");
  if (tlafit_tracer_thread.tag) tlafit_fail(number == SIGFPE ? "division by zero" : "invalid memory access");
  for (size_t at = 0; at < TLAFIT_COUNT(tlafit_signals); at++) {
    if (tlafit_signals[at] == number) sigaction(number, &tlafit_tracer_actions[at], NULL);
  }
  if (number == SIGABRT) raise(number);
}
#endif

static inline long long tlafit_now(void) {
  struct timespec now;
  clock_gettime(TLAFIT_CLOCK, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline unsigned tlafit_hash(unsigned hash, const char *text) {
  while (text && *text) hash = (hash ^ (unsigned char)*text++) * 16777619u;
  return hash;
}

/* Opens the file anew each time, since the target may fork, or close descriptors that it does not know. */
static inline void tlafit_tracer_write(const char *tag, tlafit_value payload) {
  struct tlafit_thread *thread = &tlafit_tracer_thread;
  char text[4096];
  snprintf(text, sizeof text, "%ld %ld %lld.%ld:%ld %lld %s ", thread->pid, thread->number, thread->since,
           thread->number, thread->count++, tlafit_now(), tag);
  tlafit_value record = tlafit_nest(tlafit_append(tlafit_open(text, "\n"), thread->file), "\t", payload);

  snprintf(text, sizeof text, "%u", tlafit_hash(tlafit_hash(2166136261u, getenv("TLAFIT_TRACER_KEY")), record->text));
  tlafit_value line = tlafit_nest(tlafit_open(text, ""), " ", record);
  const char *folder = getenv("TLAFIT_TRACER_LOG");
  if (getenv("TLAFIT_TRACER_LOCK_FREE")) snprintf(text, sizeof text, "%s/%ld-%ld", folder, thread->pid, thread->number);
  else snprintf(text, sizeof text, "%s/all", folder);
  int log = open(text, O_WRONLY | O_CREAT | O_APPEND, 0600);
  if (log < 0 || write(log, line->text, line->length) < 0) perror("tlafit");
  if (log >= 0) close(log);
}

static inline int tlafit_tracer_begin(const char *tag, const char *file) {
  struct tlafit_thread *thread = &tlafit_tracer_thread;
  if (thread->tag || !getenv("TLAFIT_TRACER_LOG")) return 0;
  thread->saved_errno = errno;
  if (thread->pid != getpid()) {
    thread->pid = getpid();
    thread->number = __atomic_add_fetch(&tlafit_tracer_threads, 1, __ATOMIC_RELAXED);
    thread->since = tlafit_now();
    thread->count = 0;
#ifdef SA_NODEFER
    static struct sigaction action;
    for (size_t at = 0; thread->number == 1 && at < TLAFIT_COUNT(tlafit_signals); at++) {
      action.sa_handler = tlafit_on_crash;
      action.sa_flags = SA_NODEFER;
      sigaction(tlafit_signals[at], &action, &tlafit_tracer_actions[at]);
    }
#endif
  }
  thread->tag = tag;
  thread->file = file;
  thread->fault = NULL;
  thread->values = NULL;
  return 1;
}

static inline void tlafit_tracer_end(void) {
  struct tlafit_thread *thread = &tlafit_tracer_thread;
  const char *tag = thread->tag;
  thread->tag = NULL;
  if (thread->fault || thread->values) tlafit_tracer_write(tag, thread->fault ? tlafit_string(thread->fault) : thread->values);
  for (tlafit_value value; (value = thread->newest); free(value)) {
    thread->newest = value->older;
    free(value->text);
  }
  errno = thread->saved_errno;
}

#if defined __cplusplus && defined __cpp_exceptions
#define TLAFIT_TRY(...)                                              \
  try {                                                              \
    __VA_ARGS__                                                      \
  } catch (const std::exception &tlafit_thrown) {                    \
    tlafit_tracer_thread.fault = tlafit_open(tlafit_thrown.what(), "")->text; \
  } catch (...) {                                                    \
    tlafit_tracer_thread.fault = "an exception";                     \
  }
#else
#define TLAFIT_TRY(...) __VA_ARGS__
#endif

#define TLAFIT_CALL ((unsigned long)tlafit_released)
#define TLAFIT_LOG(...) tlafit_add(tlafit_tracer_thread.values, __VA_ARGS__);
/* A body that has moved into a twin keeps the name of its function. */
#ifdef __cplusplus
#define TLAFIT_TRACER_NAME(name) (void)0
#else
extern const char tlafit_tracer_name[1];
#define TLAFIT_TRACER_NAME(name) static const char tlafit_tracer_name[] __attribute__((unused)) = name
#undef __func__
#undef __FUNCTION__
#define __func__ __builtin_choose_expr(sizeof tlafit_tracer_name > 1, tlafit_tracer_name, __func__)
#define __FUNCTION__ __func__
#endif

#define TLAFIT_TRACER_PROBE(tag, when, ...)                                                    \
  do {                                                                                  \
    if (!tlafit_tracer_begin(tag, __FILE__)) break;                                            \
    if (!setjmp(tlafit_tracer_thread.escape)) {                                         \
      TLAFIT_TRY(if (when) { tlafit_tracer_thread.values = tlafit_list(); __VA_ARGS__ }) \
    }                                                                                   \
    tlafit_tracer_end();                                                                       \
  } while (0)

#endif
