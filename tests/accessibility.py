from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    # To preload stylesheets axe would inline them, which the security policy forbids.
    results = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]})
    assert not results.violations_count, results.generate_report()
