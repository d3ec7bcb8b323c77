import unittest

from tenon import Error
from tenon.testing import Host


class Hello(unittest.TestCase):
    def test_the_verb_and_the_tool_greet_by_name(self):
        with Host() as host:
            self.assertEqual(host.run("module-name", "hello", "Ada"), "Hello, Ada!")
            self.assertEqual(host.tool("module-name_hello", name="Zoë"), "Hello, Zoë!")

    def test_an_empty_name_is_refused(self):
        with Host() as host, self.assertRaises(Error) as refusal:
            host.tool("module-name_hello", name="")
        self.assertEqual(refusal.exception.code, "validation")
