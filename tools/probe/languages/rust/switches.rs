// Added by tlafit: switches small changes to the code on, notes which were reached, and pauses threads.
// Every access here is relaxed, since anything that ordered threads could hide a race in the target.
#[allow(warnings, unknown_lints, dead_code, unused_imports, unused_extern_crates, redundant_imports)]
mod tlafit_tracer_switches {
    extern crate std;
    use self::std::cmp::Ordering;
    use self::std::io::Write;
    use self::std::os::unix::fs::MetadataExt;
    use self::std::prelude::v1::*;
    use self::std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
    use self::std::{env, format, fs, thread, time};

    const IDS: usize = 1 << 15;
    const UNREAD: u64 = !0;
    const ZERO: AtomicU32 = AtomicU32::new(0);
    static MUTANT: AtomicU64 = AtomicU64::new(UNREAD);
    static SEED: AtomicU64 = AtomicU64::new(UNREAD);
    /// For an id, whether it was reached. For a pause, its arrivals, and in the next place how often it slept.
    static COUNTS: [AtomicU32; IDS] = [ZERO; IDS];

    fn number(known: &AtomicU64, name: &str) -> u64 {
        if known.load(Relaxed) == UNREAD {
            known.store(env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(0), Relaxed);
        }
        known.load(Relaxed)
    }

    fn open(name: &str) -> Option<fs::File> {
        fs::OpenOptions::new().append(true).open(env::var_os(name)?).ok()
    }

    fn on(id: usize) -> bool {
        if COUNTS[id % IDS].load(Relaxed) == 0 {
            let _ = open("TLAFIT_TRACER_HITS").map(|mut hits| hits.write_all(format!("{}\n", id).as_bytes()));
            COUNTS[id % IDS].store(1, Relaxed);
        }
        id as u64 == number(&MUTANT, "TLAFIT_TRACER_MUTANT")
    }

    pub(super) fn test(site: usize, value: bool) -> bool {
        on(site);
        value != on(site + if value { 1 } else { 2 })
    }

    pub(super) fn order<T: PartialOrd + ?Sized>(site: usize, left: &T, right: &T, tie: i8) -> f32 {
        on(site);
        match left.partial_cmp(right) {
            Some(Ordering::Equal) if on(site + 1) => f32::from(tie),
            Some(order) => f32::from(order as i8),
            None => f32::NAN,
        }
    }

    pub(super) fn keeps(site: usize) -> bool {
        on(site);
        !on(site + 1)
    }

    pub(super) fn pause(site: usize, one_in: u64, most_micros: u64, budget: u64) {
        let slept = &COUNTS[(site + 1) % IDS];
        let arrival = u64::from(COUNTS[site % IDS].fetch_add(1, Relaxed));
        let mut draw = (number(&SEED, "TLAFIT_SEED") << 40) ^ ((site as u64) << 20) ^ arrival;
        for _ in 0..3 {
            draw = (draw ^ (draw >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        // Linux gives this folder a link for each thread, and two more.
        let is_alone = || fs::metadata("/proc/self/task").map_or(false, |tasks| tasks.nlink() == 3);
        if slept.load(Relaxed) >= 40 || (draw >> 48) % one_in != 0 || is_alone() {
            return;
        }
        slept.fetch_add(1, Relaxed);
        let has_room = |file: &fs::File| file.metadata().map_or(false, |spent| spent.len() < budget);
        if let Some(mut pauses) = open("TLAFIT_TRACER_PAUSES").filter(has_room) {
            let micros = (draw >> 16) % most_micros;
            let _ = pauses.write_all(".".repeat(micros as usize / 1000 + 1).as_bytes());
            thread::sleep(time::Duration::from_micros(micros));
        }
    }
}
