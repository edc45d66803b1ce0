"""Starting and stopping another program, which differ between Windows and other systems."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

# Backslashes before a quote, with that quote; or blanks; or any other character.
_WINDOWS_TOKEN = re.compile(r'(\\*)"|\s+|.')
_BATCH_SUFFIXES = (".bat", ".cmd")
_MARKS_OF_CMD = re.compile(r'[&|<>^%"\n]')


def split_command(command: str) -> list[str]:
    """Return the words of a command, by the system's own rules; ValueError for an open quote."""
    if sys.platform == "win32":
        return _split_as_windows_does(command)
    return shlex.split(command)


def _split_as_windows_does(command: str) -> list[str]:
    """Split at blanks outside double quotes. Backslashes are special only before a quote.

    Within quotes, two quotes stand for one.
    """
    words: list[str] = []
    is_in_word = False
    is_quoted = False
    closed_at = None
    for token in _WINDOWS_TOKEN.finditer(command):
        if token[0].isspace() and not is_quoted:
            is_in_word = False
            continue
        if not is_in_word:
            words.append("")
            is_in_word = True
        if token[1] is None:
            words[-1] += token[0]
            continue
        backslashes, is_escaped = divmod(len(token[1]), 2)
        words[-1] += "\\" * backslashes
        if is_escaped:
            words[-1] += '"'
        elif is_quoted:
            is_quoted = False
            closed_at = token.end()
        else:
            is_quoted = True
            if closed_at == token.end() - 1:
                words[-1] += '"'
    if is_quoted:
        raise ValueError("No closing quotation")
    return words


def found_program(arguments: list[str]) -> list[str]:
    """Return the arguments to start. Windows alone would find ``node.exe``, but not ``npm.cmd``."""
    if sys.platform != "win32":
        return arguments
    program = shutil.which(arguments[0]) or arguments[0]
    is_batch_file = program.lower().endswith(_BATCH_SUFFIXES)
    if is_batch_file and (mark := _MARKS_OF_CMD.search(" ".join(arguments[1:]))):
        raise ValueError(f"Windows runs a batch file in a shell, which would act on {mark[0]!r}")
    return [program, *arguments[1:]]


def stop_with_children(process: subprocess.Popen[bytes]) -> None:
    """Kill a process that was started in a session of its own, and all that it started."""
    if process.poll() is None:  # Once it has ended, its number may be another program's.
        with suppress(psutil.Error):
            program = psutil.Process(process.pid)
            for member in [program, *program.children(recursive=True)]:
                with suppress(psutil.Error):
                    member.kill()
    # A child whose parent has ended is in no tree, but is still in the program's process group.
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
