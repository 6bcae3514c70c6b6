"""The HTML report, as Chromium shows it."""

import json
import os
import re
import shlex
import shutil

import pytest
from case_files import write_files
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = "\"'><img src=x onerror=alert(1)><script>document.title='owned'<\\script>{main}&lt;"
PHONE, LAPTOP = (360, 740), (1280, 800)
QUIET = "disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


def number(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def skills(count, name="task"):
    return {
        f".claude/skills/{name}-{n}/SKILL.md": f"---\ndescription: Does job {n}\n---\n{'Step. ' * (n % 50 + 1)}\n"
        for n in range(count)
    }


def hooks(event, *commands):
    handlers = [{"type": "command", "command": command} for command in commands]
    return {".claude/settings.json": json.dumps({"hooks": {event: [{"hooks": handlers}]}})}


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.run = browser.execute_script

    def texts(self, selector):
        """Whether or not they are shown."""
        found = self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)
        return [" ".join(text.split()) for text in found]

    def text(self, selector):
        return self.browser.find_element("css selector", selector).text

    def find(self, selector, text):
        script = "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))"
        return self.run(script, selector, text)

    def shown_rows(self):
        return self.texts(".row:not([hidden]) .name > :first-child")

    def row(self, name):
        """Its two amounts, and the text inside it."""
        row = self.find(".row .name > :first-child", name).find_element("xpath", "ancestor::details")
        cells = (row.find_element("class name", part) for part in ("fixed", "later", "inside"))
        return [" ".join(cell.get_attribute("textContent").split()) for cell in cells]

    def arrived(self):
        """The row that a link has opened."""
        WebDriverWait(self.browser, 10).until(lambda _: self.run("return document.activeElement.closest('.row')?.open"))
        summary = self.browser.switch_to.active_element
        assert self.is_on_screen(summary)
        return summary.find_element("xpath", "..")

    def is_on_screen(self, element):
        """Its middle is in the window, and nothing covers it."""
        script = """const box = arguments[0].getBoundingClientRect();
            return arguments[0].contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))"""
        return self.run(script, element)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, text):
        for _ in range(100):
            self.press(Keys.TAB)
            if text in self.browser.switch_to.active_element.accessible_name:
                return
        pytest.fail(f"the keyboard does not reach {text}")

    def open_everything(self):
        self.run("document.querySelectorAll('details').forEach(details => details.open = true)")

    def overflowing(self):
        return self.run("""const edge = document.documentElement.clientWidth;
            return [...document.querySelectorAll('body, .card, summary, .bar, .label, .name, .command')]
                .filter(e => e.checkVisibility({contentVisibilityAuto: true}))
                .filter(e => e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > edge)
                .map(e => e.textContent.slice(0, 80))""")


@pytest.fixture(scope="module")
def browser():
    chromium, driver = (shutil.which(n) or pytest.skip(f"{n} is not installed") for n in ("chromium", "chromedriver"))
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ["headless", "disable-gpu", *QUIET.split(), *["no-sandbox"] * is_root]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


@pytest.fixture
def show(browser, cli, tmp_path):
    def load(*arguments, size=LAPTOP, scheme="light", script=True):
        file = tmp_path / "cost.html"
        assert cli("cost", *arguments, "-o", file).status == 0
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.get("about:blank")
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not script})
        browser.get(file.as_uri())
        assert browser.get_log("browser") == []
        return Page(browser)

    return load


# Where does my context go?


@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_the_picture_is_the_whole_request_on_one_scale(size, shop, show, cost):
    page, whole = show(size=size), cost()["request_tokens"]
    assert number(page.text("h1")) == whole
    bars = page.run("""return [...document.querySelectorAll('.band > ul > li > .bar, .band > ul > li > * > .bar')].map(
        bar => [bar.querySelector('.amount').textContent,
            ...['svg', 'rect'].map(tag => bar.querySelector(tag).getBoundingClientRect())])""")
    assert len({(round(axis["x"]), round(axis["width"])) for _, axis, _ in bars}) == 1
    start = 0
    for amount, axis, bar in (each for each in bars if each[0] != "unknown"):
        assert (bar["x"] - axis["x"]) / axis["width"] == pytest.approx(start / whole, abs=0.01)
        assert bar["width"] / axis["width"] == pytest.approx(number(amount) / whole, abs=0.01)
        start += number(amount)
    assert start == whole


@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_every_bar_carries_its_own_label_and_amount_unclipped(size, shop, show):
    shop.write({**skills(12), f".claude/rules/{'long' * 15}.md": "Be brief.\n"})
    page = show(size=size)
    page.open_everything()
    links = page.browser.find_elements("css selector", "a.bar")
    assert len(links) > 25
    for link in links:
        label, amount = (link.find_element("css selector", s).text for s in (".label > :first-child", ".amount"))
        row = page.run("return document.querySelector(arguments[0].hash).parentNode", link)
        assert [label, amount] == [
            row.find_element("css selector", s).get_attribute("textContent") for s in (".name > span", ".fixed")
        ]
    assert page.overflowing() == []


def test_the_smaller_ones_open_and_lead_to_their_rows(repo, show):
    repo.write(skills(12))
    page = show()
    group = page.find("summary.bar", "7 smaller skills")
    group.click()
    links = group.find_elements("xpath", "..//a")
    name = links[-1].text.split()[0]
    links[-1].click()
    assert (len(links), page.arrived().text.split()[0]) == (7, name)


def test_a_shared_import_counts_once_on_demand(repo, show, cost):
    repo.write({"shared.md": "Be brief. " * 50, **{f"{name}/CLAUDE.md": "@../shared.md\n" for name in "abc"}})
    waiting = [(entry["path"], entry["tokens"]) for entry in cost()["entries"] if entry["when"] == "touch"]
    assert [path for path, _ in waiting].count("shared.md") == 3
    page = show()
    assert number(page.text(".heading .later")) == sum(dict(waiting).values())
    assert page.shown_rows().count("shared.md") == 1
    assert all(f"{name}/CLAUDE.md:1" in page.row("shared.md")[2] for name in "abc")


def test_a_hook_keeps_its_name_and_its_bound(repo, show, cost):
    command = "git log --oneline -- src/api/ 2>/dev/null | head -c 500"
    repo.write(hooks("SessionStart", command))
    [entry] = cost()["entries"]
    assert entry["bound"] == "at-most"
    page, amount = show(), f"0 (up to {entry['most_tokens']})"
    assert page.texts(".own .label > :first-child") == [f"SessionStart: {command}"]
    assert page.texts(".own .amount") == ["0", amount]
    assert page.row(command)[0] == amount


# What should I do first?


@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_the_first_screen_has_the_total_the_largest_saving_and_its_command(size, shop, show):
    page = show(size=size)
    assert page.text(".step .command") == "claude-lint slim --apply"
    for selector in ("h1", ".saving", ".command"):
        assert page.is_on_screen(page.browser.find_element("css selector", selector))


def schema(name):
    return "".join(f"- `{name}_{n}` holds a whole number of cents.\n" for n in range(200))


@pytest.fixture
def untidy(shop):
    """With safe fixes, unsafe ones that overlap or cost tokens, moves, and one habit in many files."""
    imports = "See @docs/tables.md for details.\n\nSee @docs/views.md for details.\n\n@docs/Style.md\n\n"
    scoped = {f".claude/rules/api-{n}.md": f"---\nglobs: src/api/**\n---\nReturn code {n}.\n" for n in range(3)}
    documents = {"docs/tables.md": schema("table") + "\nSee @columns.md too.\n", "docs/columns.md": schema("column")}
    memory = shop.read("CLAUDE.md").replace("## Commands", imports + "## Commands", 1)
    return shop.commit({"CLAUDE.md": memory, "docs/views.md": schema("view"), **documents, **scoped})


def test_each_command_does_what_its_step_says(untidy, show, cli, cost):
    page, before = show(), cost()["fixed_tokens"]
    cells = (page.texts(selector) for selector in (".step h3", ".step .saving", ".step > .command"))
    steps = [(title, number(f"{s} 0") * (-1 if "adds" in s else 1), c) for title, s, c in zip(*cells, strict=True)]
    assert steps == sorted(steps, key=lambda step: -step[1])
    commands = {"slim --apply", "check --fix", "check --fix --unsafe-fixes --select large-import"}
    assert commands <= {command.removeprefix("claude-lint ") for *_, command in steps}
    for title, saving, command in (step for step in steps if step[2]):
        cli("cost", "-o", "cost.html")  # a page in the project must not change what its commands do
        words = shlex.split(command)[1:]
        if "slim" in words:
            assert len(cli(*words, "--format", "json").json["moves"]) == number(title)
        else:
            assert f"Fixed {number(title)} problem" in cli(*words).out
        assert before - cost()["fixed_tokens"] == saving
        untidy.git("reset", "-q", "--hard")
        untidy.git("clean", "-qfd")


def test_what_a_command_fixes_is_not_also_left_to_do_by_hand(untidy, show):
    page = show()
    by_hand = " ".join(page.texts(".step:has(> .command:empty)"))
    assert [rule in by_hand for rule in ("verbose-hook", "large-import", "claude-md-too-long")] == [True, False, False]


def test_findings_are_counted_as_in_the_terminal(untidy, show, cli, lint):
    page, verdict = show(), cli().out.splitlines()[-1]
    assert page.text("#verdict") == verdict
    counted = sum(map(int, re.findall(r"(\d+) (?:error|warning|note)", verdict)))
    assert sum(map(number, page.texts(".rule > summary .badge"))) == counted < len(lint().json["findings"])


def test_groups_and_rows_can_be_read_by_saving(untidy, show):
    page = show()
    assert page.texts(".rule b")[0] == "large-import"
    page.find("label", "Could save").click()
    savings = [number(f"{text} 0") for text in page.texts(".row:not([hidden]) .badge.good")]
    assert (savings, len(savings)) == (sorted(savings, reverse=True), len(page.shown_rows()))
    assert page.shown_rows().index("CLAUDE.md") > 0


def test_a_setting_saves_what_the_page_says(repo, show, cost):
    repo.write({"CLAUDE.md": "Be brief.\n"})
    page, before = show(), cost()["request_tokens"]
    repo.write({".claude/settings.json": page.texts("#features .command")[0]})
    assert before - cost()["request_tokens"] == number(page.texts("#features li .amount")[0])


def test_commands_keep_the_configuration_that_the_page_was_made_with(shop, show):
    shop.write({"my lint.toml": ""})
    assert show("--config", "my lint.toml").text(".command") == "claude-lint slim --apply --config 'my lint.toml'"


def test_an_error_is_a_step_though_it_saves_nothing(repo, show):
    repo.write({"CLAUDE.md": "@docs/gone.md\n"})
    assert show().texts(".step h3") == ["Fix 1 error by hand"]


# What about this file?


def test_a_bar_leads_to_its_reason_findings_moves_and_sections(shop, show):
    page = show()
    page.find("a.bar", "CLAUDE.md").click()
    inside = page.arrived().text
    for expected in ("loads at startup", "claude-md-too-long", "claude-lint slim --apply", "Web lines 143–217"):
        assert expected in inside


@pytest.mark.parametrize(("lead_in", "advice"), [("See", "(saves"), ("Always follow", "make it a rule")])
def test_an_imported_files_row_opens_with_the_finding_about_its_import(lead_in, advice, repo, show):
    repo.write({"CLAUDE.md": f"{lead_in} @docs/schema.md here.\n", "docs/schema.md": schema("column")})
    inside = show().row("docs/schema.md")[2]
    assert inside.startswith("Findings this import puts")
    assert advice in inside.partition("When it loads")[0]


def test_a_doubtful_move_is_in_its_files_row(shop, show, cli):
    shop.write({"CLAUDE.md": shop.read("CLAUDE.md").replace("## API\n", "## API\n\nThis section always applies.\n")})
    [doubtful, *_] = cli("slim", "--format", "json").json["doubtful"]
    review = show().row("CLAUDE.md")[2].partition("need your review")[2].partition("When it loads")[0]
    assert (doubtful["doubt"] in review, review.endswith("claude-lint slim -i")) == (True, True)


def test_unlisted_skills_have_a_badge_and_a_filter(repo, show):
    long = {f".claude/skills/long-{n}/SKILL.md": f"---\ndescription: {'Word ' * 280}\n---\nGo.\n" for n in range(17)}
    manual = "---\ndescription: Ships\ndisable-model-invocation: true\n---\nShip.\n"
    repo.write({**long, ".claude/skills/manual/SKILL.md": manual})
    page = show()
    page.find("label", "Unlisted skills").click()
    assert page.shown_rows() == ["long-9", "manual"]
    assert page.texts(".row:not([hidden]) .name .badge:nth-of-type(2)") == ["listed by name only", "not listed"]


def test_search_puts_the_exact_name_first(repo, show):
    repo.write({"CLAUDE.md": f"# Task-1\n\n{'Word. ' * 99}\n\n# More\n\nText.\n", **skills(20)})
    page = show()
    page.browser.find_element("id", "search").send_keys("Task-1")
    found = page.shown_rows()
    assert (found[0], found[-1], len(found)) == ("task-1", "CLAUDE.md", 12)


@pytest.mark.parametrize("leaves_the_page", [True, False])
def test_after_back_the_table_is_what_the_filters_say(leaves_the_page, shop, show):
    page = show()
    page.find("label", "Never loads").click()
    if leaves_the_page:
        page.run("addEventListener('unload', () => {})")  # so that the browser loads it again
        page.browser.get("about:blank")
    else:
        page.find("a.bar", "CLAUDE.md").click()
        page.arrived()
    page.browser.back()
    WebDriverWait(page.browser, 10).until(
        lambda _: (page.texts("label:has(:checked)") == ["Never loads"]) == (page.shown_rows() == ["AGENTS.md"])
    )


def test_a_hooks_finding_is_in_that_hooks_row_alone(repo, show):
    repo.write({**hooks("SessionStart", "cat long.md", "echo short"), "long.md": "Many words here. " * 300})
    page = show()
    assert ["verbose-hook" in page.row(name)[2] for name in ("cat long.md", "echo short")] == [True, False]


def test_a_finding_leads_to_its_related_location_past_a_filter(repo, show, lint):
    text = "".join(f"Always run the check number {n} before you commit a change to the service.\n\n" for n in range(20))
    repo.write({"CLAUDE.md": text, ".claude/rules/copy.md": text})
    [finding] = lint("--select", "duplicate-instructions").json["findings"]
    page = show()
    page.find("label", "Never loads").click()
    page.find(".rule summary", "duplicate-instructions").click()
    page.browser.find_element("css selector", ".rule[open] .related a").click()
    row = page.arrived()
    assert row.text.split()[0] == finding["related"][0]["path"] != finding["path"]
    assert "duplicate-instructions" in row.text


def test_the_table_is_ranked_complete_and_can_be_narrowed(shop, show, cost):
    page = show()
    amounts = [number(text) for text in page.texts(".row .fixed") if text not in ("", "unknown")]
    assert (amounts, sum(amounts)) == (sorted(amounts, reverse=True), cost()["request_tokens"])
    assert {entry["name"] for entry in cost()["entries"]} - {*page.shown_rows()} == {"wrapper"}
    page.find("label", "Never loads").click()
    assert page.shown_rows() == ["AGENTS.md"]
    page.find("label", "On demand").click()
    assert page.shown_rows() == ["deploy", ".claude/rules/payments.md", "review", "reviewer"]
    page.find("label", "All").click()
    page.browser.find_element("id", "search").send_keys("WAREHOUSES")
    assert page.shown_rows() == ["CLAUDE.md"]


def test_text_is_shown_only_when_asked_for(shop, show):
    assert ["Prefer plain functions" in show(*flags).row("style.md")[2] for flags in ([], ["--text"])] == [False, True]


# Other questions


def test_touch_adds_what_arrives(shop, show, cost):
    page = show("--touch", "src/api/refunds.py")
    assert page.texts(".touched .label") == [".claude/rules/payments.md"]
    assert number(page.text("h1")) == cost()["request_tokens"] + number(page.text(".touched .amount"))


def test_after_compaction_what_is_gone_is_not_counted_as_back(shop, show, cost):
    page, back = show("--after-compact"), cost("--after-compact")["fixed_tokens"]
    assert page.text("h1") == f"After compaction, {back:,} tokens come back"
    assert page.text(".heading .fixed").startswith(f"Comes back\n{back:,}")
    for name in ("briefing.md", "payments.md"):
        fixed, gone, inside = page.row(name)
        assert (fixed, number(gone) > 0, "gone until it is triggered again" in inside) == ("", True, True)


def test_an_agent_gets_only_what_it_holds(shop, show, cost):
    page = show("--agent", "reviewer", "--touch", "src/api/refunds.py")
    assert number(page.text("h1")) == cost("--agent", "reviewer")["fixed_tokens"]
    assert sorted(page.texts(".rule b")) == ["claude-md-too-long", "unscoped-rule"]
    assert page.texts(".step") == []


def test_the_mode_changes_the_clients_share(shop, show, cost):
    shown = number(show("--mode", "print").text(".built-in .amount"))
    assert shown == cost("--mode", "print")["client_tokens"] != cost()["client_tokens"]


def test_a_plugin_is_shown_as_its_installer_pays_for_it(repo, show, checkout):
    shutil.copytree(checkout / "fixtures" / "plugin", repo.path, dirs_exist_ok=True)
    page = show()
    assert page.text("h1") == "Installing notes adds 47 tokens to every request"
    assert page.texts("#picture .label > :first-child") == ["notes:editor", "notes:summarise"]
    repo.write({"CLAUDE.md": "Be brief.\n"})
    page = show()
    assert page.row("notes:editor")[0] == ""
    assert "25 for whoever installs it" in page.texts(".row .badge")


@pytest.mark.parametrize(
    ("file", "headline", "inside"),
    [
        ("CLAUDE.md", "costs 2,663 tokens on every request", "Warehouses"),
        (".claude/settings.json", "costs 679 tokens on every request", "SessionStart: cat docs/briefing.md"),
        ("src/api/orders.py", "has no known fixed cost", "does not send it"),
    ],
)
def test_a_named_file_comes_first_and_the_others_keep_their_findings(file, headline, inside, shop, show):
    page = show(file)
    assert (page.text("h1"), inside in page.text("main > :first-child")) == (f"{file} {headline}", True)
    assert "side-effect-skill" in page.row("deploy")[2]


def test_an_empty_project_says_so_and_shows_the_clients_share(repo, show, cost):
    page = show()
    assert "no Claude Code configuration" in page.text(".lead")
    assert number(page.text(".built-in .amount")) == cost()["client_tokens"]


def test_a_folder_of_repositories_gets_the_command_that_ranks_them(repo, show, monkeypatch):
    monkeypatch.chdir(repo.path.parent)
    assert show().text(".lead").endswith("claude-lint cost repo")


@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_the_history_is_drawn_with_its_largest_jump_first(size, repo, show, cost):
    repo.commit({"CLAUDE.md": "Be brief.\n"}).write({".claude/rules/long.md": "Word. " * 300}).git("add", "-A")
    repo.git("commit", "-qm", MARKUP)
    page, [_, jump] = show("--history", size=size), cost("--history")["history"]
    assert f"{MARKUP}.claude/rules/long.md +{jump['delta']}" in page.texts("#history li")[0]
    assert number(page.text("#history figure small")) == jump["fixed_tokens"]
    assert page.run("return document.querySelector('#history path').getBBox().height") == 1
    assert (page.overflowing(), show().texts("#history")) == ([], [])


# Many projects


@pytest.fixture
def company(shop, tmp_path, monkeypatch):
    shop.write({".claude-lint.toml": "[budget]\ntotal = 9000\n"})
    small = {"CLAUDE.md": "@gone.md\n", ".claude-lint.toml": "[budget]\nmemory = 10\n"}
    write_files(tmp_path / "a-small", small)
    write_files(tmp_path / "broken", {"CLAUDE.md": "Hi.\n", ".claude-lint.toml": "["})
    write_files(tmp_path / "large", {"CLAUDE.md": "See @x.md too.\n", "x.md": schema("a") + schema("b")})
    monkeypatch.chdir(tmp_path)
    return "repo", "a-small", "large"


def test_each_projects_row_agrees_with_the_commands(company, show, cli, cost):
    page = show(*company)
    fixed, budget, findings, saving = page.texts("tbody tr:nth-child(2) td")
    assert (number(fixed), budget) == (cost("repo")["fixed_tokens"], f"{number(fixed) / 9000:.0%}total 9,000")
    assert f"Found {findings.replace('s ', 's and ')}." in cli("repo").out
    after_slim = cli("slim", "repo", "--format", "json").json["fixed_tokens_after"]
    assert number(fixed) - after_slim < number(saving) < number(fixed)
    assert page.text(".lead").endswith("Over budget: 1 project.")


@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_projects_sort_by_each_column_from_the_keyboard(size, company, show):
    page = show(*company, size=size)
    orders = [[text.split()[0] for text in page.texts("tbody th")]]
    for heading in ("Project", "Fixed cost", "Budget used", "Findings", "Could save", ""):
        if heading:
            page.tab_to(heading)
        page.press(Keys.ENTER)
        orders.append([text.split()[0] for text in page.texts("tbody th")])
    by_cost, by_name, by_trouble = ["large", "repo", "a-small"], sorted(company), ["a-small", "repo", "large"]
    assert orders == [by_cost, by_name, by_cost, by_trouble, by_trouble, by_cost, by_cost[::-1]]
    assert page.overflowing() == []


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_a_broken_project_fails_alone(form, company, cli):
    status, out, err = cli("cost", "broken", "missing", *company, "--format", form)
    assert (status, all(name in out for name in company)) == (2, True)
    assert [line.split(": ")[1] for line in err.splitlines()] == ["broken", "missing"]
    assert form == "text" or "broken" in out


# Whoever reads it


@pytest.mark.parametrize("flags", [["--text"], ["--text", "--user"], ["--after-compact"]])
@pytest.mark.parametrize("is_ignored", [True, False])
def test_nothing_personal_reaches_the_page(flags, is_ignored, repo, home, cli):
    secret = "# Invented7\n\nSee @invented7.md\n\n# Invented7 again\n\nText.\n"
    [settings] = hooks("SessionStart", "curl -H 'Authorization: Bearer invented7'").values()
    ignored = ".env\n" + "*.local.*\n" * is_ignored
    repo.commit({"CLAUDE.md": "@.env\n", ".gitignore": ignored, **hooks("SessionStart", "cat .env")})
    repo.write({".claude/settings.local.json": settings, "CLAUDE.local.md": secret, ".env": secret})
    if "--user" in flags:
        write_files(home, {".claude/CLAUDE.md": secret, **skills(1, "invented7")})
    assert "invented7" in cli("cost", ".", *flags, "--format", "json").out
    page = cli("cost", ".", *flags, "--format", "html").out
    assert ("invented7" in page.lower(), "personal files" in page.lower()) == (False, True)


def test_the_page_says_how_much_personal_files_add(repo, show, cost):
    shared = cost(repo.write({"CLAUDE.md": "Be brief.\n"}).path)["fixed_tokens"]
    repo.write({"CLAUDE.local.md": "Call me Al.\n"})
    assert show().text(".lead").endswith(f"add {cost()['fixed_tokens'] - shared} tokens.")


def test_users_text_stays_text(shop, show):
    sections = f"# {MARKUP}\n\n{'Text. ' * 300}\n\n# {'W' * 300}\n\n@{MARKUP}\n\n{'Words. ' * 300}"
    shop.write({f".claude/rules/{MARKUP}/README.md": sections, **hooks("SessionStart", f"echo {shlex.quote(MARKUP)}")})
    page = show("--text", "--touch", MARKUP, size=PHONE)
    page.open_everything()
    assert MARKUP in page.text("h1")
    assert page.row(f"rules/{MARKUP}/README.md")[2].count(MARKUP) >= 3
    assert (page.texts("img, [onerror]"), len(page.texts("script")), page.overflowing()) == ([], 1, [])


def test_the_policy_allows_no_request_and_no_other_script(shop, show):
    page = show()
    assert page.run("return performance.getEntriesByType('resource')") == []
    page.run("""const script = document.createElement('script');
        script.text = 'document.title = "changed"';
        document.body.append(script)""")
    assert page.browser.title.startswith("repo: ")
    assert "Content Security Policy" in page.browser.get_log("browser")[0]["message"]
    assert "default-src 'none'" in page.run("return document.querySelector('[http-equiv]').content")


def test_it_reads_without_its_script(shop, show):
    page = show(script=False)
    assert not page.browser.find_element("id", "search").is_displayed()
    page.find("a.bar", "CLAUDE.md").click()
    assert page.is_on_screen(page.browser.find_element("css selector", ".row[open] > summary"))
    assert "claude-md-too-long" in page.text(".row[open]")


def test_the_keyboard_reaches_a_bar_its_row_the_search_and_the_filters(shop, show):
    page = show()
    page.tab_to("SessionStart")
    page.press(Keys.ENTER)
    assert "verbose-hook" in page.arrived().text
    page.press(Keys.ENTER)
    assert page.texts(".row[open]") == []
    page = show()
    page.tab_to("Search")
    page.press(".claude/rules", Keys.TAB, Keys.ARROW_RIGHT)
    assert page.shown_rows() == [".claude/rules/testing.md"]


def test_the_sticky_heading_never_hides_the_focus(repo, show):
    repo.write(skills(40))
    page = show()
    page.run("document.querySelector('.row:last-child > summary').focus()")
    for _ in range(30):
        ActionChains(page.browser).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
        assert page.is_on_screen(page.browser.switch_to.active_element)


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(scheme, shop, show):
    shop.write({"src/CLAUDE.md": "@docs/gone.md\n"})
    page = show(scheme=scheme)
    page.open_everything()
    pairs = page.run("""const ground = e => getComputedStyle(e).backgroundColor.startsWith('rgba')
            ? ground(e.parentNode) : getComputedStyle(e).backgroundColor;
        return [...document.body.querySelectorAll('*')].filter(e => e.firstChild?.nodeValue?.trim())
            .map(e => [getComputedStyle(e).color, ground(e)])""")
    for ink, ground in {(luminance(ink), luminance(ground)) for ink, ground in pairs}:
        assert max(ink, ground) / min(ink, ground) >= 4.5
    assert (luminance(pairs[0][1]) < 0.5) == (scheme == "dark")


def test_three_entries_with_cjk_names_fit_a_phone_and_can_be_found(repo, show):
    rule = f".claude/rules/{'デプロイ手順と注意事項' * 4}.md"
    repo.write({rule: "# 部署\n\n先运行测试。\n\n# 배포 절차\n\n먼저 테스트를 실행하세요.\n", **skills(1, "代码审查")})
    page = show(size=PHONE)
    page.open_everything()
    assert (len(page.texts(".own a.bar")), page.overflowing()) == (3, [])
    search = page.browser.find_element("id", "search")
    for typed, found in (("ﾃﾞﾌﾟﾛｲ", rule), ("배포", rule), ("审查", "代码审查-0")):
        search.clear()
        search.send_keys(typed)
        assert page.shown_rows() == [found]


def test_two_thousand_entries_keep_the_picture_short_and_can_be_searched(repo, show):
    repo.write(skills(2_000))
    page = show(size=PHONE)
    assert (len(page.texts(".own > ul > li")), page.overflowing()) == (6, [])
    assert sum(name.startswith("task-") for name in page.shown_rows()) == 2_000
    page.browser.find_element("id", "search").send_keys("task-1999")
    assert (page.shown_rows(), page.text("#count")) == (["task-1999"], "Showing 1 of 2,006")
