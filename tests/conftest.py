from concurrent.futures import Future

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    if session.config.getoption("numprocesses"):  # or each of the processes would compile the same
        from sgsandbox.world.kernel_examples import compile_all

        compile_all()


@pytest.fixture
def open_window(tmp_path, monkeypatch):
    """Opens a source in a window off screen: the empty ground by default, the gallery for None."""
    from devtools.window_driver import Driver, record_widgets
    from sgsandbox.app.model.document import EMPTY_GROUND, Document
    from sgsandbox.app.model.user_data import UserData
    from sgsandbox.render.device import offscreen_device

    monkeypatch.chdir(tmp_path)
    widget_rects, drivers = record_widgets(monkeypatch.setattr), []
    with offscreen_device((1280, 720)) as device:

        def open_source(source=EMPTY_GROUND):
            if drivers:
                drivers.pop().window.close()
            document = source and Document.open(source)
            if document:
                document.session.running = False
            drivers.append(Driver(device, UserData(tmp_path / "home"), document, widget_rects))
            return drivers[-1]

        yield open_source
        drivers.pop().window.close()


class _SameProcess:
    """Workers that do each job as it is handed in, which spares a test the start of processes."""

    count = 1

    def __init__(self):
        self.jobs = []

    def check(self, function, *arguments):
        function(*arguments)

    def submit(self, function, job):
        self.jobs.append(job)
        future = Future()
        future.set_result(function(job))
        return future

    def close(self):
        pass


@pytest.fixture
def jobs(monkeypatch):
    """Has sweeps and searches run in this process, and lists the jobs that they hand out."""
    workers = _SameProcess()
    monkeypatch.setattr("sgsandbox.explore.experiment.workers_for", lambda count, scheduler: workers)
    return workers.jobs
