//! A program with every process that it starts. They end when the group is dropped, and when
//! echobench ends, however that comes about.

pub(super) use system::Group;

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// A process group whose leader waits for the end of its input, and then kills the group. The
    /// system closes that input even after a SIGKILL, which no signal handler of ours would see.
    pub struct Group {
        leader: Child,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
            let mut leader = Command::new("/bin/sh");
            leader.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]).process_group(0);
            let group =
                Self { leader: leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()? };
            let child = command.process_group(group.leader.id().cast_signed()).spawn()?;
            Ok((group, child))
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // Waiting closes the leader's input first.
            let _ = self.leader.wait();
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::process::{Child, Command};

    use win32job::{ExtendedLimitInfo, Job};

    /// A job object, whose processes Windows ends when its last handle closes.
    pub struct Group {
        _job: Job,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            let child = command.spawn()?;
            job.assign_process(child.as_raw_handle() as isize)?;
            Ok((Self { _job: job }, child))
        }
    }
}
