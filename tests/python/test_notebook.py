"""What a notebook shows."""

from html.parser import HTMLParser

from simulator import gpu, used, user

HOSTILE = "<script>alert(1)</script>&amp;$x$"


class Page(HTMLParser):
    def __init__(self, sim, expression):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(sim.evaluate(f"{expression}._repr_html_()")[0])
        assert self.tags <= {"div", "p", "table", "caption", "thead", "tbody", "tr", "th", "td"}

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_a_status_and_a_decision(sim):
    sim.set([gpu(name=HOSTILE), *used(70)])
    sim.running("--label", HOSTILE, **user("<b>"))
    sim.waiting("--label", "next")
    status = Page(sim, "gpudibs.status()").texts
    assert status.count(HOSTILE) == 2
    assert {"<b>", "70.0 GiB", "Queue", "next"} <= set(status)
    decision = Page(sim, "gpudibs.pick(mem='20G')").texts
    assert "memory" in decision
    assert any(HOSTILE in text for text in decision)


def test_results_and_their_means(sim):
    script = f"""printf '{{"{HOSTILE}": %s, "state": "a\\\\u202eb"}}' "$1" >$GPUDIBS_RESULT"""
    (sim.folder / "train.sh").write_text(script)
    sim.run("sweep", "--grid", "seed=1,2", "--", "sh", "train.sh", "{seed}")
    assert {HOSTILE, "result.state", "a\ufffdb", "done"} <= set(Page(sim, "gpudibs.results()").texts)
    assert {HOSTILE + ".mean", "1.5"} <= set(Page(sim, "gpudibs.results(mean='seed')").texts)
