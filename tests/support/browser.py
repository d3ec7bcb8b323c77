"""browser.py URL: for BROWSER. It follows the redirects of a login at which everybody consents."""

import sys
from urllib.request import ProxyHandler, build_opener

build_opener(ProxyHandler({})).open(sys.argv[1]).read()
