import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings
from support.hub import TOKEN, Hub
from support.toy import ToyResolver

# The Hugging Face libraries read their environment on import, so it is set here: no test reaches a real host.
OUTER_ENVIRONMENT, HUB, HOME = dict(os.environ), Hub(), tempfile.TemporaryDirectory(prefix="decontext-tests-")
for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING", "TRANSFORMERS_"))]:
    del os.environ[name]
os.environ.update(
    HF_ENDPOINT=HUB.url,
    HF_HOME=HOME.name,
    HF_TOKEN=TOKEN,
    HF_HUB_DISABLE_XET="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    ORT_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    NO_PROXY="127.0.0.1",
    no_proxy="127.0.0.1",
)
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # the other cores run other tests

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart():
    import datasets

    datasets.config.USE_PARQUET_EXPORT = False  # it would ask a second host, and has no variable


def pytest_configure_node(node):
    node.workerinput["environment"] = OUTER_ENVIRONMENT  # a worker inherits the changed one


def pytest_unconfigure():
    HOME.cleanup()


@pytest.fixture
def hub():
    yield HUB
    HUB.reset()


@pytest.fixture
def outer_environment(pytestconfig):
    environment = getattr(pytestconfig, "workerinput", {}).get("environment", OUTER_ENVIRONMENT)
    if not environment.get("DECONTEXT_TEST_DOWNLOADS"):
        pytest.skip("fetches RoBERTa-base; set DECONTEXT_TEST_DOWNLOADS=1 to run it")
    return environment


@pytest.fixture(scope="session")
def small():
    from decontext import Decontextualizer

    return Decontextualizer(model="small", device="cpu")


@pytest.fixture(scope="session")
def rewrite_given():
    """Rewrites with given chains."""
    from decontext import Decontextualizer

    loaded = {}

    def rewrite(text, clusters, **options):
        key = tuple(sorted(options.items()))
        if key not in loaded:
            loaded[key] = Decontextualizer("given", **options)
        return loaded[key](text, clusters=clusters)

    return rewrite


@pytest.fixture
def toy(monkeypatch):
    """Makes `--resolver toy` available."""
    from importlib.metadata import EntryPoint, EntryPoints

    from decontext import settings
    from decontext.resolvers import registry

    resolver = ToyResolver()
    monkeypatch.setattr(settings, "plugins", lambda: EntryPoints([EntryPoint("toy", "", "")]))
    monkeypatch.setitem(
        registry._LOADERS, "toy", lambda ask, _: registry.LoadedResolver(resolver, ask.model, ask.model)
    )
    return resolver


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from support import tiny

    return tiny.save_encoder(tmp_path_factory.mktemp("encoder"))
