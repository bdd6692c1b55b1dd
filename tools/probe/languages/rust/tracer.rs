// Added by tlafit: logs the values that probes read. It links std by itself, so a no_std crate may hold it.
#[allow(warnings, unknown_lints, dead_code, unused_imports, unused_extern_crates, redundant_imports)]
mod tlafit_tracer {
    extern crate std;
    use self::std::cell::Cell;
    use self::std::fmt::Debug;
    use self::std::future::Future;
    use self::std::io::Write;
    use self::std::ops::{Deref, DerefMut};
    use self::std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
    use self::std::pin::Pin;
    use self::std::prelude::v1::*;
    use self::std::sync::atomic::AtomicBool;
    use self::std::task::{Context, Poll};
    use self::std::{any, env, format, fs, process, thread, time};

    const MAX_BYTES: usize = 256 * 1024;
    pub(super) const NULL: Option<bool> = None;

    // Threads share nothing here, so the tracer orders none of them.
    self::std::thread_local! {
        static IN_PROBE: Cell<bool> = Cell::new(false);
        static COUNT: Cell<u64> = Cell::new(0);
        static SETTINGS: Option<Settings> = Settings::read();
    }

    /// Logs what `read` returns, unless that is None. A panic in it is logged, and goes no further.
    pub(super) fn log<const N: usize>(tag: &str, read: impl FnOnce() -> Option<[String; N]>) {
        if IN_PROBE.with(|inside| inside.replace(true)) {
            return;
        }
        if let Some(settings) = SETTINGS.try_with(|settings| settings.clone()).unwrap_or_else(|_| Settings::read()) {
            match catch_unwind(AssertUnwindSafe(read)) {
                Ok(None) => {}
                Ok(Some(values)) => settings.write(tag, &format!("[{}]", values.join(","))),
                Err(fault) => {
                    let text = fault.downcast_ref::<String>().map(String::as_str);
                    let text = text.or(fault.downcast_ref::<&str>().cloned()).unwrap_or("no message");
                    settings.write(tag, &quoted(&format!("panic: {}", text)));
                }
            }
        }
        IN_PROBE.with(|inside| inside.set(false));
    }

    /// Read once by each thread, since the environment lies behind a lock.
    #[derive(Clone)]
    struct Settings {
        path: String,
        key: String,
        thread: String,
    }

    impl Settings {
        fn read() -> Option<Settings> {
            let folder = env::var("TLAFIT_TRACER_LOG").ok()?;
            let thread: String = format!("{:?}", thread::current().id()).matches(char::is_numeric).collect();
            let path = match env::var_os("TLAFIT_TRACER_LOCK_FREE") {
                Some(_) => format!("{}/{}-{}", folder, process::id(), thread),
                None => format!("{}/all", folder),
            };
            Some(Settings { path, key: env::var("TLAFIT_TRACER_KEY").unwrap_or_default(), thread })
        }

        fn write(&self, tag: &str, payload: &str) {
            // Safe code sees the monotonic clock's seconds and nanoseconds only in this text.
            let now = format!("{:?}", time::Instant::now());
            let parts = now.split(|c: char| !c.is_numeric()).flat_map(str::parse::<u128>);
            let clock = parts.fold(0, |seconds, part| seconds * 1_000_000_000 + part);
            // Each probed file has a counter of its own, which its address tells apart.
            let count = COUNT.with(|count| format!("{}.{:p}:{}", self.thread, count, count.replace(count.get() + 1)));
            let record = format!("{} {} {} {} {} {}\t{}", process::id(), self.thread, count, clock, tag, file!(), payload);
            let bytes = self.key.bytes().chain(record.bytes());
            let check = bytes.fold(2166136261u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(16777619));
            let file = fs::OpenOptions::new().create(true).append(true).open(&self.path);
            if let Err(error) = file.and_then(|mut file| file.write_all(format!("{} {}\n", check, record).as_bytes())) {
                self::std::eprintln!("tlafit: {}", error);
            }
        }
    }

    /// The Debug text of a value, and the names in its type without their paths.
    pub(super) fn json<T: Debug + ?Sized>(value: &T) -> String {
        let text = format!("{:?}", value);
        assert!(text.len() <= MAX_BYTES, "the value is too large: record only the parts that the spec needs");
        let paths = any::type_name::<T>().split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
        let names: Vec<_> = paths.flat_map(|path| path.rsplit(':').next()).collect();
        format!("[{},\"{}\"]", quoted(&text), names.join(" "))
    }

    fn quoted(text: &str) -> String {
        let escape = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.into() };
        format!("\"{}\"", text.chars().map(escape).collect::<String>())
    }

    /// Runs a function's body, and `suspend` if that panics. Taking it as FnOnce lets it return what it borrows.
    pub(super) fn once<R>(suspend: impl Fn(), body: impl FnOnce() -> R) -> R {
        catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
            suspend();
            resume_unwind(panic)
        })
    }

    /// An async function's body, with what to run when it gives up a thread and when it gets one.
    pub(super) struct Turns<S, R, F>(pub(super) S, pub(super) R, pub(super) Pin<Box<F>>);
    pub(super) use self::std::boxed::Box as Boxed;

    impl<S: Fn() + Unpin, R: Fn() + Unpin, F: Future> Future for Turns<S, R, F> {
        type Output = F::Output;
        fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
            let Turns(suspend, resume, body) = self.get_mut();
            resume();
            let outcome = once(&*suspend, || body.as_mut().poll(context));
            if outcome.is_pending() {
                suspend();
            }
            outcome
        }
    }

    /// Whether a call has released its lock. Atomic only so that an async function's future stays Send.
    pub(super) type Released = AtomicBool;
    pub(super) use self::std::sync::atomic::Ordering::Relaxed;

    pub(super) fn call_id(released: &Released) -> String {
        format!("{:p}", released)
    }

    /// Stands in for a lock's guard, and runs `probes` just before the function gives the guard up.
    pub(super) struct Held<'a, G, F: Fn(&G)> {
        pub(super) tlafit_guard: Option<G>,
        probes: F,
        released: &'a Released,
    }

    pub(super) fn held<'a, G, F: Fn(&G)>(guard: G, released: &'a Released, probes: F) -> Held<'a, G, F> {
        Held { tlafit_guard: Some(guard), probes, released }
    }

    impl<G, F: Fn(&G)> Held<'_, G, F> {
        /// Takes the guard out for a wait, which gives it back.
        pub(super) fn tlafit_lend(&mut self) -> G {
            self.tlafit_guard.take().unwrap()
        }

        pub(super) fn tlafit_release(&mut self) -> G {
            self.released.store(true, Relaxed);
            (self.probes)(self.tlafit_guard.as_ref().unwrap());
            self.tlafit_lend()
        }
    }

    impl<G, F: Fn(&G)> Drop for Held<'_, G, F> {
        fn drop(&mut self) {
            if self.tlafit_guard.is_some() {
                drop(self.tlafit_release());
            }
        }
    }

    impl<G: Deref, F: Fn(&G)> Deref for Held<'_, G, F> {
        type Target = G::Target;
        fn deref(&self) -> &G::Target {
            self.tlafit_guard.as_ref().unwrap()
        }
    }

    impl<G: DerefMut, F: Fn(&G)> DerefMut for Held<'_, G, F> {
        fn deref_mut(&mut self) -> &mut G::Target {
            self.tlafit_guard.as_mut().unwrap()
        }
    }
}
