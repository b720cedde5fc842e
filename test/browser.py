"""A real browser, driven through its debugging protocol."""

import json
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect


class Browser:
    def __init__(self, socket):
        self.socket, self.session, self.complaints, self.requests = socket, {}, [], []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params} | self.session))
        while "id" not in (reply := json.loads(self.socket.recv(120))):
            if reply["method"] in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
                self.complaints.append(reply)
            if reply["method"] == "Network.requestWillBeSent":
                self.requests.append(reply["params"]["request"]["url"])
        return reply["result"]

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in result
        return result["result"].get("value")

    def wait_for(self, expression):
        deadline_s = time.monotonic() + 120
        while not self.value(expression):
            assert time.monotonic() < deadline_s, expression
            time.sleep(0.05)

    def open(self, path, fragment="", width=1400):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Page.navigate", url="about:blank")
        self.call("Page.navigate", url=path.as_uri() + fragment)
        self.wait_for("location.protocol === 'file:' && document.readyState === 'complete'")

    def text(self, name):
        return self.value(f"document.getElementById('{name}').textContent")

    def shows(self, selector):
        return self.value(f"document.querySelector('{selector}').checkVisibility()")

    def box(self, selector):
        return self.value(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")

    def press(self, key):
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key)
        return self.step

    def click(self, selector):
        self.value(f"document.querySelector('{selector}').scrollIntoView({{block: 'center'}})")
        box = self.box(selector)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind, buttons in (("mousePressed", 1), ("mouseReleased", 0)):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=buttons, clickCount=1)
        return self.step

    @property
    def step(self):
        """As in decisions.jsonl. The page counts from 1."""
        return int(self.text("position").split()[1]) - 1


@contextmanager
def started(program, profile):
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--remote-debugging-port=0", f"--user-data-dir={profile}"]
    with subprocess.Popen([program, *flags, "about:blank"], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line.split()[-1] for line in process.stderr if line.startswith("DevTools listening"))
            with connect(url, max_size=None, proxy=None, open_timeout=120) as socket:
                yield Browser(socket)
        finally:
            process.terminate()
