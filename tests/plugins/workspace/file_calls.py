"""Makes many kinds of file calls in the current folder, and prints what each gave, in a sandbox or not."""

import ctypes
import errno
import fcntl
import os
import socket
import stat
import subprocess
import tempfile
import threading
from pathlib import Path

libc = ctypes.CDLL(None, use_errno=True)


def opened(path, flags, mode=0o666, **more):
    file = os.open(path, flags, mode, **more)
    facts = oct(os.fstat(file).st_mode), fcntl.fcntl(file, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND | os.O_NONBLOCK)
    os.close(file)
    return facts


def renameat2(old, new, flags):
    if libc.renameat2(-100, old.encode(), -100, new.encode(), flags) != 0:
        raise OSError(ctypes.get_errno(), "")


def inheritable(flags):
    return os.get_inheritable(libc.open(b"file", flags))


def over_a_socket():
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        server.bind("dir/socket")
        server.listen()
        client.connect("dir/socket")
        client.send(b"hello")
        return server.accept()[0].recv(9)


def through_a_pipe():
    os.mkfifo("fifo")
    writer = threading.Timer(0.05, Path("fifo").write_text, ["piped"])
    writer.start()
    return Path("fifo").read_text()


def in_a_temporary_file():
    with tempfile.TemporaryFile(dir=".") as file:
        file.write(b"kept")
        file.flush()
        return Path(f"/proc/self/fd/{file.fileno()}").read_text()


def without_descriptors_left():
    return subprocess.run("ulimit -n 3; : < file; : > file", shell=True, capture_output=True).returncode


os.umask(0o027)
os.makedirs("dir/sub")
Path("file").write_text("text")
for name, target in {"link": "file", "dangling": "made", "loop": "loop", "to-dir": "dir/sub"}.items():
    os.symlink(target, name)
folder, reader = os.open("dir", os.O_RDONLY), os.open("file", os.O_RDONLY)
W, CREATE = os.O_WRONLY, os.O_WRONLY | os.O_CREAT

CALLS = """
opened("new", CREATE | os.O_APPEND, 0o777)
opened("new", CREATE | os.O_EXCL)
opened("dangling", CREATE | os.O_EXCL)
opened("dangling", CREATE)
opened("lock", os.O_RDONLY | os.O_CREAT)
opened("lock", os.O_RDONLY | os.O_CREAT | os.O_EXCL)
opened("link", W | os.O_NOFOLLOW), 1
opened("link", os.O_RDONLY | os.O_NOFOLLOW)
opened("link", os.O_RDWR | os.O_NONBLOCK)
opened("loop", W)
opened("loop", os.O_RDONLY)
opened("missing", W)
opened("missing/new", CREATE)
opened("missing/../file", os.O_RDONLY)
opened("file/", os.O_RDONLY)
opened("link/", os.O_RDONLY)
opened("file/new", CREATE)
opened("dir", W)
opened("to-dir/../in-dir", CREATE)
opened("to-dir/..", os.O_RDONLY | os.O_DIRECTORY)
opened("sub/../at", CREATE, dir_fd=folder)
opened("x", os.O_RDONLY, dir_fd=reader)
opened("x", os.O_RDONLY, dir_fd=999)
opened("", os.O_RDONLY)
opened("n" * 300, CREATE)
opened(b"odd \\xff\\n", CREATE)
opened(f"/proc/self/fd/{reader}", W)
opened(f"/proc/thread-self/fd/{folder}/by-proc", CREATE)
opened("/proc/self/cwd/file", os.O_RDONLY)
Path("/proc/self/stat").read_text().split()[0] == str(os.getpid())
inheritable(W), inheritable(W | os.O_CLOEXEC), inheritable(os.O_RDONLY), inheritable(os.O_CLOEXEC)
len(os.sched_getaffinity(0))
os.mkdir("dir")
os.mkdir("other/")
os.mkdir("dangling")
os.mkdir("dir/.")
os.rmdir("dir")
os.rmdir("other/.")
os.rmdir("to-dir/")
os.rmdir("file")
os.unlink("dir")
os.unlink("file/")
os.unlink("missing")
os.rename("missing", "x")
os.rename("new", "missing/x")
os.rename("new", "dir")
os.rename("dir", "file")
os.rename("other", "dir")
os.rename("dir", "dir/sub/x")
os.rename("file", "file")
os.rename("at", "sub/at", src_dir_fd=folder, dst_dir_fd=folder)
renameat2("new", "file", 1)
renameat2("new", "other", 2)
os.link("file", "hard"), os.stat("file").st_nlink
os.link("file", "hard")
os.link("missing", "x")
os.link("link", "same-link", follow_symlinks=False), os.readlink("same-link")
os.symlink("x", "file")
os.truncate("link", 2), Path("file").read_text()
os.truncate("dir", 0)
os.chmod("link", 0o604), os.fchmod(folder, 0o711)
os.chmod("missing", 0o600)
os.chown("file", os.getuid(), os.getgid()), os.lchown("loop", -1, -1), os.fchown(reader, -1, -1)
os.utime("file", ns=(5, 7_000_000_009)), os.stat("file").st_mtime_ns
os.utime(reader, (1, 2)), os.stat("file").st_mtime
os.utime("loop", (3, 4), follow_symlinks=False), os.lstat("loop").st_mtime
libc.utimes(b"file", (ctypes.c_long * 4)(1, 2, 3, 4)), os.stat("file").st_mtime_ns
os.setxattr("file", "user.a", b"1"), os.setxattr(reader, "user.b", b""), sorted(os.listxattr("file"))
os.removexattr("file", "user.a"), os.removexattr("file", "user.a")
os.access("file", os.W_OK), os.access("dir", os.W_OK | os.X_OK), os.access("missing", os.W_OK)
os.mknod("node", stat.S_IFREG | 0o666)
over_a_socket()
through_a_pipe()
in_a_temporary_file()
without_descriptors_left()
"""
for line in CALLS.strip().splitlines():
    try:
        print(line, "->", eval(line))
    except OSError as error:
        print(line, "->", errno.errorcode[error.errno])
for path in sorted(Path().rglob("*")):
    print(ascii(str(path)), stat.filemode(path.lstat().st_mode))
