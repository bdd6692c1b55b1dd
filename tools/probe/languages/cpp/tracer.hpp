
/* What C++ adds: values chosen by type, and code that runs when a scope ends. */
#if defined __cplusplus && !defined TLAFIT_TRACER_HPP
#define TLAFIT_TRACER_HPP
#pragma GCC system_header
extern "C++" {
#include <atomic>
#include <exception>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

namespace tlafit_tracer {

/* Of the overloads that accept a value, the one with the highest rank is taken. */
template <int N> struct rank : rank<N - 1> {};
template <> struct rank<0> {};
template <bool Holds> using when = typename std::enable_if<Holds, tlafit_value>::type;
template <class...> struct valid { typedef tlafit_value type; };
#define TLAFIT_IF_VALID(...) typename valid<decltype(__VA_ARGS__)>::type

template <class T> tlafit_value of(const T &value);

/* The compiler spells a template's arguments into the function's name: a member by name, any other as a cast. */
template <class E, int N, E Member = static_cast<E>(N)> const char *signature(rank<1>) { return __PRETTY_FUNCTION__; }
template <class E, int N> const char *signature(rank<0>) { return ""; }

enum { named_members = 64 };
template <class E, int N = named_members - 1> struct members {
  static const char *find(long long number) {
    return number == N ? signature<E, N>(rank<1>()) : members<E, N - 1>::find(number);
  }
};
template <class E> struct members<E, -1> {
  static const char *find(long long) { return ""; }
};

inline std::string member_in(const std::string &signature) {
  size_t start = signature.find("Member = ");
  if (start == std::string::npos) return "";
  std::string spelt = signature.substr(start, signature.find_first_of(";]", start) - start);
  std::string name = spelt.substr(spelt.find_last_of(" :)") + 1);
  return name.find_first_of("-0123456789") == 0 ? "" : name;
}

inline tlafit_value make(tlafit_value value, rank<9>) { return tlafit_same(value); }
inline tlafit_value make(std::nullptr_t, rank<9>) { return tlafit_null(); }
template <class T> when<std::is_same<T, bool>::value> make(const T &value, rank<9>) { return tlafit_truth(value); }
template <class T> when<std::is_integral<T>::value> make(const T &value, rank<8>) {
  return std::is_signed<T>::value ? tlafit_signed(value) : tlafit_unsigned(value);
}
template <class T> when<std::is_floating_point<T>::value> make(const T &value, rank<8>) { return tlafit_float(value); }
template <class T> when<std::is_enum<T>::value> make(const T &value, rank<8>) {
  long long number = static_cast<long long>(value);
  std::string name = member_in(members<T>::find(number));
  return name.empty() ? tlafit_signed(number) : tlafit_string(name.c_str());
}
template <class T> when<std::is_convertible<T, const char *>::value> make(const T &text, rank<7>) {
  return tlafit_string(text);
}
template <class T> typename valid<typename T::traits_type>::type make(const T &text, rank<7>) {
  return tlafit_text(text.data(), text.size());
}
template <class T> tlafit_value make(const std::atomic<T> &value, rank<7>) {
  return of(value.load(std::memory_order_relaxed));
}
template <class A, class B> tlafit_value make(const std::pair<A, B> &pair, rank<7>) {
  return tlafit_item(tlafit_item(tlafit_list(), of(pair.first)), of(pair.second));
}

template <class T> tlafit_value fill(tlafit_value outer, const T &items) {
  for (const auto &item : items) tlafit_item(outer, of(item));
  return outer;
}
template <class T> typename valid<typename T::key_compare>::type bag(T *) { return tlafit_list(); }
inline tlafit_value bag(const void *) { return tlafit_open("{\"$bag\":[", "]}"); }
/* An insertion that cannot fail gives a bare iterator. Such a container may hold duplicates. */
template <class T> auto keyed(tlafit_value, T *items, rank<1>)
    -> when<std::is_same<decltype(items->insert(*items->begin())), typename T::iterator>::value> {
  return bag(items);
}
inline tlafit_value keyed(tlafit_value unique, const void *, rank<0>) { return unique; }
template <class T> typename valid<typename T::mapped_type>::type make(const T &map, rank<6>) {
  return fill(keyed(tlafit_map(), static_cast<T *>(nullptr), rank<1>()), map);
}
template <class T> typename valid<typename T::key_type>::type make(const T &set, rank<5>) {
  return fill(keyed(tlafit_set(), static_cast<T *>(nullptr), rank<1>()), set);
}
template <class T> auto make(const T &items, rank<4>) -> TLAFIT_IF_VALID(std::begin(items)) {
  return fill(tlafit_list(), items);
}
/* Pointers of every kind, and std::optional. */
template <class T> auto make(const T &holder, rank<3>) -> TLAFIT_IF_VALID(!holder, *holder) {
  return !holder ? tlafit_null() : of(*holder);
}
/* Durations. */
template <class T> auto make(const T &span, rank<2>) -> TLAFIT_IF_VALID(span.count()) { return of(span.count()); }

/* A type of the target's own is recorded by a helper `tlafit_view(const T &)` in its namespace. */
template <class T> auto make(const T &value, rank<10>) -> TLAFIT_IF_VALID(tlafit_view(value)) {
  return of(tlafit_view(value));
}
template <class T> tlafit_value make(const T &, rank<0>) {
  tlafit_fail("a struct or class cannot be recorded as it is: record its fields, or add a helper tlafit_view for it");
  return nullptr;
}

template <class T> tlafit_value of(const T &value) { return make(value, rank<10>()); }

template <class F> struct at_exit {
  F run;
  ~at_exit() { run(); }
};

/* `(value, then(run))` is the value, even a void one, and runs code once that is known. */
struct then {
  template <class F> explicit then(F &run) { run(); }
};
template <class T> T operator,(T &&value, then) { return std::forward<T>(value); }

/* The same for what a coroutine awaits, which is passed on by reference. */
template <class T, class F> T &&before(T &&awaited, F &run) {
  run();
  return std::forward<T>(awaited);
}

}  // namespace tlafit_tracer
}

#define tlafit_of(...) tlafit_tracer::of((__VA_ARGS__))
#define TLAFIT_AT_EXIT(name, ...)       \
  auto name##_code = [&] { __VA_ARGS__ }; \
  tlafit_tracer::at_exit<decltype(name##_code)> name{name##_code}
#endif
