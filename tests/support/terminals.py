"""Tenon at a terminal."""

import os
import pty
import select
import sys

import pytest


class Terminal:
    """Tenon with a real terminal."""

    def __init__(self, tenon, *words):
        self.ours, theirs = pty.openpty()
        take_terminal = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
        words = ["-c", take_terminal, tenon.program, *words]
        program, tenon.program = tenon.program, sys.executable
        self.process = tenon.start(*words, stdin=theirs, env={"TERM": "xterm"})
        tenon.program = program
        os.close(theirs)
        self.unread = ""

    def expect(self, text):
        """Gives what came before it."""
        while text not in self.unread:
            assert select.select([self.ours], [], [], 30)[0], self.unread
            self.unread += os.read(self.ours, 65536).decode(errors="replace")
        before, _, self.unread = self.unread.partition(text)
        return before

    def type(self, text):
        os.write(self.ours, text.encode())

    def end(self):
        return self.process.wait(30)


@pytest.fixture
def terminal(tenon):
    opened = []
    yield lambda *words: opened.append(Terminal(tenon, *words)) or opened[-1]
    for it in opened:
        it.process.kill()
        it.process.wait()
        os.close(it.ours)
