"""A headless Chromium, driven through its DevTools pipe, for tests and for pictures of pages."""

import base64
import io
import json
import os
import select
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

DESKTOP, PHONE = (1280, 800), (390, 760)
_FLAGS = (
    "--headless --remote-debugging-pipe --use-angle=swiftshader --enable-unsafe-swiftshader --disable-gpu-watchdog "
    "--no-first-run --disable-quic --disable-background-networking --disable-component-update --disable-sync "
    "--disable-features=IsolateSandboxedIframes"  # or a frame would need a session of its own
)
_PATIENCE = 600  # seconds without an answer, after which it is taken to hang
_SETTLED = """new Promise((done) => {
    const look = () => (document.querySelector('[aria-busy=true]') && !document.querySelector('.failed')
        ? setTimeout(look, 20) : done());
    look();
})"""


class Browser:
    """`problems` lists what the page logged or threw, and `requests` each address that it asked for."""

    def __init__(self, commands, answers):
        self._commands, self._answers, self._unread = commands, answers, b""
        self._number, self._session, self._events = 0, None, []
        self.problems, self.requests, self._frame = [], [], {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            if not select.select([self._answers], [], [], _PATIENCE)[0] or not (
                more := os.read(self._answers, 1 << 20)
            ):
                raise RuntimeError("Chromium does not answer.")
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        method, details = message.get("method"), message.get("params")
        self._events.append((method, details))
        if method == "Network.requestWillBeSent" and not details["request"]["url"].startswith("data:"):
            self.requests.append(details["request"]["url"])
        elif method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.problems.append(details)
        return message

    def call(self, method, **parameters):
        self._number += 1
        session = {"sessionId": self._session} if self._session else {}
        self._commands.write(
            json.dumps({"id": self._number, "method": method, "params": parameters} | session).encode()
        )
        self._commands.write(b"\0")
        self._commands.flush()
        while (message := self._receive()).get("id") != self._number:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def wait_for(self, event, **details):
        while not any(name == event and details.items() <= given.items() for name, given in self._events):
            self._receive()
        self._events.clear()

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True, **self._frame
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def resize(self, size, *, is_phone=False):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": is_phone}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone)

    def open(self, path, size=DESKTOP, *, is_phone=False):
        self.resize(size, is_phone=is_phone)
        self.problems, self.requests, self._events, self._frame = [], [], [], {}
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        self.wait_for("Page.loadEventFired")
        self.settle()

    def enter_frame(self):
        """From now on, expressions and selectors are about the page's first frame."""
        frame = self.call("Page.getFrameTree")["frameTree"]["childFrames"][0]["frame"]["id"]
        self._frame = {"contextId": self.call("Page.createIsolatedWorld", frameId=frame)["executionContextId"]}
        self.settle()

    def settle(self):
        """Waits until the viewer has drawn its finest picture."""
        self.value(_SETTLED)

    def box(self, selector):
        return self.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def screenshot(self):
        self.settle()
        png = self.call("Page.captureScreenshot", optimizeForSpeed=True)["data"]
        return Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")

    def picture(self):
        """The canvas, without the text and the focus ring over it."""
        self.value("document.activeElement.blur()")
        texts = "for (const each of document.querySelectorAll('.hint')) each.hidden = "
        self.value(texts + "true")
        box, whole = self.box("canvas"), self.screenshot()
        self.value(texts + "false")
        return whole.crop([round(box[side]) for side in ("left", "top", "right", "bottom")])

    def drag(self, start, end, button="left"):
        pressed = {"left": 1, "right": 2}[button]
        for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            held = pressed * (kind != "mouseReleased")
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button=button, buttons=held, clickCount=1)

    def click(self, selector, along=0.5):
        box = self.box(selector)
        place = box["x"] + along * box["width"], box["y"] + box["height"] / 2
        self.drag(place, place)

    def touch(self, starts, ends):
        for kind, places in (("touchStart", starts), ("touchMove", ends), ("touchEnd", [])):
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=points)

    def press(self, *keys):
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key)


@contextmanager
def chromium():
    (its_input, commands), (answers, its_output) = os.pipe(), os.pipe()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, open(commands, "wb") as stream:  # noqa: PTH123
        arguments = [*_FLAGS.split(), f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # It reads descriptor 3 and writes descriptor 4.
        shell = ["sh", "-c", 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', shutil.which("chromium")]
        with subprocess.Popen([*shell, *arguments], stdin=its_input, stdout=its_output) as process:
            os.close(its_input)
            os.close(its_output)
            try:
                yield Browser(stream, answers)
            finally:
                process.terminate()
                os.close(answers)
