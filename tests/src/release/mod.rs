//! The files under `releases/`, which hold today's code to the compatibility promises.
//!
//! One [`scenario`] drives a binary through everything that it offers. Run on a release, it gives the
//! files of that release. Run on today's binary, it gives a [`Surface`] to compare with those files.

mod answers;
pub mod scenario;
mod stored_data;
mod surface;

use std::path::{Path, PathBuf};

pub use answers::RecordedAnswer;
pub use surface::Surface;

use crate::{Deployment, repository_root};

/// Stands for the topic prefix in the files, because each test has a prefix of its own.
const PREFIX_PLACEHOLDER: &str = "<prefix>";

/// The folder of one release.
pub struct Release {
    pub folder: PathBuf,
}

impl Release {
    pub fn named(name: &str) -> Self {
        Self { folder: repository_root().join("releases").join(name) }
    }

    /// Every recorded release. There is at least one.
    pub fn all() -> Vec<Self> {
        let entries = std::fs::read_dir(repository_root().join("releases")).unwrap();
        let folders = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
        let releases: Vec<_> = folders.map(|folder| Self { folder }).collect();
        assert!(!releases.is_empty(), "releases/ is empty");
        releases
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.folder.join(file)).unwrap()
    }

    pub fn write(&self, file: impl AsRef<Path>, text: &str) {
        let path = self.folder.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read_for(&self, deployment: &Deployment, file: &str) -> String {
        self.read(file).replace(PREFIX_PLACEHOLDER, &deployment.prefix)
    }

    fn write_from(&self, deployment: &Deployment, file: &str, text: &str) {
        self.write(file, &text.replace(&deployment.prefix, PREFIX_PLACEHOLDER));
    }
}
