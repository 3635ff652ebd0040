import pytest
from websamples import Sample
from webserver import serving

from pssmkit.web.app import create_app
from pssmkit.web.jobs import Jobs
from pssmkit.web.settings import Settings
from pssmkit.web.store import EXAMPLE_DATABASE, Store


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("jobs")


@pytest.fixture(scope="session")
def server(folder, _private_cache):
    with serving(folder, "--db", EXAMPLE_DATABASE) as running:
        yield running


@pytest.fixture(scope="session")
def sample():
    return Sample()


@pytest.fixture
def client(tmp_path):
    """Makes clients of an app that has no workers."""

    def make(**options):
        store = Store(tmp_path)
        return create_app(Settings(tmp_path, [], **options), store, Jobs(store, [])).test_client()

    return make
