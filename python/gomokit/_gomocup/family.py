"""A process that can be killed together with all that it has started."""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

if sys.platform != "win32":

    class Family:
        """A process group of its own."""

        def __init__(self, command: Sequence[str], **options: Any) -> None:
            self.process = subprocess.Popen(command, start_new_session=True, **options)

        def kill(self) -> None:
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)

else:
    from ctypes.wintypes import HANDLE

    _CREATE_SUSPENDED = 0x4
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = HANDLE

    class Family:
        """A job object, which the children of its process join as they start."""

        def __init__(self, command: Sequence[str], **options: Any) -> None:
            self._job = HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
            # At exit the job is still needed, to kill its processes.
            weakref.finalize(self, _kernel.CloseHandle, self._job).atexit = False
            # Suspended, the process can start nothing before it is in the job. In a group of its
            # own, it does not get the console's Ctrl-C.
            flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
            self.process = subprocess.Popen(command, creationflags=flags, **options)
            handle = HANDLE(int(self.process._handle))  # type: ignore[attr-defined]
            try:
                _checked(_kernel.AssignProcessToJobObject(self._job, handle))
                if ctypes.WinDLL("ntdll").NtResumeProcess(handle):
                    raise OSError(None, "the process could not be resumed")
            except BaseException:
                with self.process:
                    self.process.kill()
                raise

        def kill(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result
