//! libFuzzer's way in. `scripts/fuzz` builds and runs it.
#![no_main]

mod read;

use std::path::PathBuf;
use std::sync::LazyLock;

/// Its extension picks the parser.
static FILE: LazyLock<PathBuf> = LazyLock::new(|| std::env::var_os("FUZZ_FILE").unwrap_or_default().into());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert!(std::fs::write(&*FILE, bytes).is_ok(), "FUZZ_FILE must name a file that can be written");
    let _ = read::whole(&FILE);
});
