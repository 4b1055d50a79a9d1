import signal

import pytest
from playwright.sync_api import expect

from testbed.browser import sign_in, start_demo, wait_for_status
from testbed.server import serve

MARKUP = '<img src=x onerror="document.title=1">&amp;\u202e'


def fact(page, name):
    return page.locator(f"#facts dt:text-is('{name}') + dd")


@pytest.mark.parametrize("wrong", ["not-the-key", "ключ"])
def test_only_the_key_opens_it_and_signing_out_forgets_everything(server, page, wrong):
    server.create(reference="private-name")
    sign_in(page, server, wrong)
    expect(page.get_by_role("alert")).to_have_text("The server did not accept this key.")
    assert "private-name" not in page.content()

    sign_in(page, server, f" {server.key} ")
    expect(page.locator("#workers .chip")).to_have_text(["ready"] * 3)
    page.reload()
    page.get_by_role("link", name="private-name").first.click()
    expect(fact(page, "Reference")).to_have_text("private-name")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_focused()
    assert "private-name" not in page.content()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_a_reference_stays_text_and_an_ended_session_is_found_by_its_id(server, page):
    session = server.create(reference=MARKUP)["id"]
    page.set_viewport_size({"width": 320, "height": 568})
    sign_in(page, server)
    page.get_by_role("link", name="<img src=x").click()
    expect(fact(page, "Reference")).to_have_text(MARKUP)
    assert page.locator("main img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    page.get_by_role("link", name="Close").click()
    server.api.delete(f"/v1/sessions/{session}")
    page.get_by_role("searchbox").fill(session)
    expect(page.locator("#range")).to_contain_text("No ")
    page.keyboard.press("Enter")
    expect(fact(page, "State")).to_have_text("ended")
    server.api.delete(f"/v1/sessions/{session}?erase=true")
    expect(page.get_by_text("No session has this id")).to_be_visible()


@pytest.mark.parametrize("address", ["..", "../workers", "%2e%2e", "a?b", "é"])
def test_an_address_that_names_no_session_says_so(server, page, address):
    sign_in(page, server, session=address)
    expect(page.get_by_text("No session has this id")).to_be_visible()


def test_it_shows_a_sessions_votes_and_timeline(server, live_page, page):
    session = start_demo(live_page, f"{server.url}/?assurance=passive")
    wait_for_status(live_page, authenticated=True)
    live_page.get_by_role("button", name="Stop").click()
    server.wait_for(session, state="stale")
    votes = server.api.get(f"/v1/sessions/{session}/votes").json()["votes"]
    spans = server.api.get(f"/v1/sessions/{session}/timeline").json()["spans"]

    sign_in(page, server, session=session)
    expect(page.locator("#votes rect[data-tone]")).to_have_count(len(votes))
    expect(page.locator("#votes rect[data-tone=good]")).to_have_count(sum(v["live"] for v in votes))
    states = [span["state"].replace("_", " ") for span in reversed(spans)]
    assert "live" in states
    expect(page.locator("#spans .chip")).to_have_text(states)
    expect(page.locator("#strip rect")).to_have_count(len(spans))


def test_it_shows_a_sessions_policy_and_what_the_page_said_of_its_camera(server, page):
    session = server.create(challenge=True, policy={"preset": "exam", "away_s": 20})
    key = server.api.post("/v1/browser/join", json={"token": session["token"]}).json()["resume_key"]
    camera, headers = {"label": "OBS Virtual Camera"}, {"authorization": f"Bearer {key}"}
    server.api.post("/v1/browser/camera", json=camera, headers=headers).raise_for_status()
    sign_in(page, server, session=session["id"])
    shown = {
        "Policy": "exam",
        "May be away for": "20.0 s",
        "Other faces": "flag",
        "Random spot checks": "about every 20 min 0 s",
        "Assurance": "challenged",
        "Match": "none",
        "Flags": "virtual camera",
        "Camera": "OBS Virtual Camera (virtual)",
    }
    for name, text in shown.items():
        expect(fact(page, name)).to_have_text(text)


def test_a_missing_role_and_a_silent_server_are_announced(server, page):
    def without_inference(route):
        workers = route.fetch().json()["workers"]
        route.fulfill(json={"workers": [each for each in workers if each["role"] != "inference"]})

    page.route("**/v1/workers", without_inference)
    sign_in(page, server)
    expect(page.get_by_role("alert")).to_have_text("No inference worker is ready.")
    page.unroute_all(behavior="wait")
    server.process.send_signal(signal.SIGSTOP)
    try:
        expect(page.locator("#problem")).to_contain_text("may be out of date")
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_thousand_sessions_can_be_paged_and_searched(page):
    with serve(env={"LIVEGRAIN_MAX_REQUESTS_PER_S": 100_000}) as server:
        for number in range(1000):
            server.create(reference=f"Seat-{number:03}")
        sign_in(page, server)
        rows = page.locator("#sessions a")
        expect(page.locator("#range")).to_have_text("1 to 50 of 1,000")
        first_page = rows.all_text_contents()
        page.get_by_role("button", name="Older").click()
        expect(page.locator("#range")).to_have_text("51 to 100 of 1,000")
        assert len({*first_page, *rows.all_text_contents()}) == 100

        page.get_by_role("searchbox").fill("seat-00")
        expect(rows).to_have_count(10)
        assert sorted(rows.all_text_contents()) == [f"Seat-00{n}" for n in range(10)]
        page.get_by_role("link", name="Seat-007").focus()
        server.create(reference="Seat-00x")
        expect(rows).to_have_count(11)
        expect(page.get_by_role("link", name="Seat-007")).to_be_focused()
        page.get_by_role("combobox", name="State").select_option("spoof")
        expect(page.locator("#range")).to_have_text("No open session matches.")
        page.close()
