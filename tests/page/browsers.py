"""Headless browsers that stay open, and take their work from files. They use no network."""

import json
import os
import queue
import re
import shutil
import signal
import subprocess
import threading
from pathlib import Path
from urllib.parse import unquote

from tests.support.tools import missing

CHROMIUM_FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking
    disable-component-update disable-sync hide-scrollbars allow-file-access-from-files
    enable-logging=stderr disable-background-timer-throttling"""
FIREFOX_SETTINGS = {
    "browser.dom.window.dump.enabled": True,
    "security.fileuri.strict_origin_policy": False,
    "widget.non-native-theme.scrollbar.size.override": 1,
    "network.dns.disabled": True,
    "network.manage-offline-status": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.newtabpage.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


def chromium(profile):
    flags = CHROMIUM_FLAGS.split()
    if os.geteuid() == 0:
        flags.append("no-sandbox")
    program = _installed("chromium", "chromium-browser", "google-chrome")
    return [program, *(f"--{flag}" for flag in flags), f"--user-data-dir={profile}"]


def firefox(profile):
    profile.mkdir()
    lines = (f"user_pref({json.dumps(list(pair))[1:-1]});\n" for pair in FIREFOX_SETTINGS.items())
    (profile / "user.js").write_text("".join(lines))
    program = _installed("firefox", "firefox-esr")
    return [program, "--headless", "--offline", "--no-remote", "--profile", profile]


def _installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(f"{names[0]} is missing")


class Browser:
    def __init__(self, command, folder):
        self.folder, self.jobs, self.answers = folder, 0, queue.Queue()
        (folder / "elsewhere.html").write_text("<!doctype html><p>Another page")
        harness = Path(shutil.copy(Path(__file__).with_name("harness.html"), folder))
        self.process = subprocess.Popen(
            [*command(folder / "profile"), harness.as_uri()],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"HOME": str(folder)},
            start_new_session=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with self.process.stdout as lines:
            for line in lines:
                if found := re.search(rb"ANSWER:(.*?);", line):
                    self.answers.put(json.loads(unquote(found[1])))
        self.answers.put({"error": "the browser has ended"})

    def send(self, visits, style):
        """Each visit is a page's text, scripts, and their data."""
        entries = []
        for place, (text, *rest) in enumerate(visits):
            page = self.folder / f"page{self.jobs}-{place}.html"
            page.write_text(text, encoding="utf-8")
            entries.append([page.name, *rest])
        draft = self.folder / "draft"
        draft.write_text(f"work(...{json.dumps([entries, style], default=lambda x: x.tolist())})")
        draft.rename(self.folder / f"job{self.jobs}.js")
        self.jobs += 1

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
