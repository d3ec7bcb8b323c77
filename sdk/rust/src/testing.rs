//! A real Tenon for a module's tests, with a scratch project and database. The module runs confined.
//!
//! `tenon module build --test` runs the tests, and tells this where the build is.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use crate::{Code, Error, Json, Result};

pub struct Host {
    home: PathBuf,
}

fn given(name: &str) -> PathBuf {
    env::var_os(name).expect("run the tests with `tenon module build --test`").into()
}

impl Host {
    /// `settings` is the JSON of the user's own.
    pub fn new(settings: &str) -> Result<Self> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("tenon-test-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let home = env::temp_dir().join(name);
        fs::create_dir(&home)?;
        let host = Self { home };
        fs::create_dir(host.root())?;
        fs::create_dir(host.home.join("tenon"))?;
        fs::write(host.home.join("tenon/tenon.json"), settings)?;
        Ok(host)
    }

    /// The project's root: a new, empty folder.
    pub fn root(&self) -> PathBuf {
        self.home.join("project")
    }

    /// Runs `tenon --json WORDS`, and gives its result.
    pub fn run(&self, words: &[&str]) -> Result<Json> {
        let built = given("TENON_TEST_MODULE");
        let ran = Command::new(given("TENON_TEST_PROGRAM"))
            .arg("--json")
            .args(words)
            .current_dir(self.root())
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("TENON_")))
            .env("TENON_HOME", self.home.join("tenon"))
            .env("TENON_MODULE_PATH", built.parent().unwrap_or(&built))
            .env("TENON_MODULES_WORKERS", built.file_name().unwrap_or_default())
            .output()?;
        match String::from_utf8_lossy(&ran.stdout).lines().last().and_then(Json::parse) {
            Some(it) if !ran.status.success() && it["error"] != Json::Null => Err(Error::from_json(&it["error"])),
            None if !ran.status.success() => Err(Error::new(Code::Internal, String::from_utf8_lossy(&ran.stderr))),
            result => Ok(result.unwrap_or_default()),
        }
    }

    /// `input` is JSON.
    pub fn tool(&self, name: &str, input: &str) -> Result<Json> {
        self.run(&["tool", "call", name, "--input", input])
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.home);
    }
}
