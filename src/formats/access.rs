//! Limits on which files and computers the paths in a scene or a model may reach.
//!
//! Scenes and models may come from anyone, so only the user can widen the limits: with `--allow`, with
//! `MULTIPLANE_ALLOW`, or by choosing a file in the studio. The permission lasts for the whole run, so it is global and
//! is not passed to every reader.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, PoisonError, RwLock};

use super::file;

/// Folders in which a lookup makes the system contact the computer that the next part of the path names.
const AUTOMOUNTS: [&str; 4] = ["/net/", "/afs/", "/smb/", "/network/servers/"];

static ALLOWED: LazyLock<RwLock<Vec<PathBuf>>> = LazyLock::new(|| {
    let listed = std::env::var_os("MULTIPLANE_ALLOW").unwrap_or_default();
    std::env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty()).collect::<Vec<_>>().into()
});

/// Lets models read from `path` and below, and lets scenes reach the computer that it is on.
pub fn allow(path: &Path) {
    ALLOWED.write().unwrap_or_else(PoisonError::into_inner).push(path.into());
}

fn allowed() -> Vec<PathBuf> {
    ALLOWED.read().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Whether the user has allowed `real`, which is a path with its links resolved.
pub fn is_allowed(real: &Path) -> bool {
    allowed().iter().any(|folder| real.starts_with(file::resolved(folder)))
}

/// The name of the other computer that a path is on, as far as the path's text shows.
fn host(path: &Path) -> Option<String> {
    let spelt = path.to_string_lossy().replace('\\', "/");
    let text = spelt.to_lowercase();
    let first = |rest: &str| rest.split('/').find(|part| !part.is_empty()).map(String::from);
    // Windows allows these prefixes before any kind of path. Only a drive letter after one is certainly local.
    if let Some(rest) = ["//?/", "//./", "/??/"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        return first(rest.strip_prefix("unc/").unwrap_or(rest)).filter(|part| !part.ends_with(':'));
    }
    if let Some(rest) = spelt.strip_prefix("//") {
        // Outside Windows, two slashes before one of the root's own folders mean the same as one.
        let is_local = |part: &String| cfg!(unix) && Path::new("/").join(part).is_dir();
        return first(rest).filter(|part| !is_local(part)).map(|part| part.to_lowercase());
    }
    AUTOMOUNTS.iter().find_map(|root| first(text.strip_prefix(root)?))
}

/// Refuses a name that leads from `folder` to another computer, without contacting that computer. Merely asking for a
/// file there would give it the user's address and, on Windows, a hash of their password. The error names no file.
pub fn check_local(folder: &Path, name: &str) -> Result<(), String> {
    let folder = std::path::absolute(folder.join(".")).unwrap_or_default();
    let mut check = |path: &Path| {
        let Some(other) = host(path) else { return Ok(()) };
        let is_there = |own: &Path| [own, &file::resolved(own)].iter().any(|own| host(own).as_ref() == Some(&other));
        if is_there(&folder) || allowed().iter().any(|own| is_there(own)) {
            return Ok(());
        }
        Err(format!(
            "{name:?} is on a network share of the computer {other:?}; if you trust this file, name the share with --allow"
        ))
    };
    check(name.as_ref())?;
    for spelling in [name].into_iter().chain(Some(&*name.replace('\\', "/")).filter(|other| *other != name)) {
        file::follow(folder.clone(), spelling.as_ref(), &mut Vec::new(), &mut check)?;
    }
    Ok(())
}
