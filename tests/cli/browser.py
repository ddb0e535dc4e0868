"""Headless Chromium, driven through its debugging pipe."""

import base64
import json
import os
import select
import shutil
import subprocess

import pytest

PATIENCE_SECONDS = 300
WAIT_UNTIL_DRAWN = """new Promise((done) => {
  const look = () => (document.body.classList.contains("ready") ? done() : setTimeout(look, 10));
  look();
})"""


class Browser:
    """One tab. `complaints` and `requests` hold what the open page has caused."""

    def __init__(self, folder):
        program = shutil.which("chromium")
        if not program:
            pytest.skip("Chromium is missing; jobs/test.sh installs it")
        options = [
            "--headless",
            "--no-sandbox",  # which cannot start as root
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--remote-debugging-pipe",
            f"--user-data-dir={folder}",
        ]
        # Chromium reads descriptor 3 and writes 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program]
        self.process = subprocess.Popen(
            [*command, *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self.unread, self.calls, self.session = b"", 0, {}
        self.complaints, self.requests, self.loaded = [], [], False
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1160, 900)

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE_SECONDS)
        self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0], "no answer"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        method, details = message.get("method"), message.get("params")
        self.loaded |= method == "Page.loadEventFired"
        if method == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        if method == "Log.entryAdded" and details["entry"]["level"] == "error":
            self.complaints.append(details["entry"]["text"])
        assert method not in ("Runtime.exceptionThrown", "Page.javascriptDialogOpening"), details
        return message

    def call(self, method, **details):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": details, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, path):
        self.complaints, self.requests, self.loaded = [], [], False
        self.call("Page.navigate", url=path.as_uri())
        while not self.loaded:
            self.receive()
        assert not self.complaints, self.complaints
        self.value(WAIT_UNTIL_DRAWN)
        assert not self.complaints, self.complaints

    def resize(self, width, height):
        sizes = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **sizes)

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"[...{found}].map((node) => node.textContent)")

    def text(self, selector):
        (found,) = self.texts(selector)
        return found

    def click(self, selector):
        x, y = self.value(f"""(() => {{
          const node = document.querySelector({json.dumps(selector)});
          node.scrollIntoView();
          const box = node.getBoundingClientRect();
          return [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, selector, key):
        self.value(f"document.querySelector({json.dumps(selector)}).focus()")
        code = {"End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}[key]
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)

    def picture(self):
        """The whole page, as PNG."""
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        shot = self.call(
            "Page.captureScreenshot", clip={**size, "scale": 1}, captureBeyondViewport=True
        )
        return base64.b64decode(shot["data"])
