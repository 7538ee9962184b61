"""Tests of the cart."""

import unittest

from cart import Cart, shipping


class CartTest(unittest.TestCase):
    """Totals, shipping and refusals."""

    def test_small_order_pays_shipping(self):
        """Two loaves cost $6.98, and $4.99 to ship."""
        cart = Cart()
        cart.add("bread", 2)
        self.assertEqual(cart.total(), 1197)

    def test_shipping_is_free_from_fifty_dollars(self):
        """One cent makes the difference."""
        self.assertEqual((shipping(4999), shipping(5000)), (499, 0))

    def test_emptied_cart_costs_nothing(self):
        """There is nothing to ship."""
        cart = Cart()
        cart.add("milk")
        cart.remove("milk")
        self.assertEqual(cart.total(), 0)

    def test_unknown_item_is_refused(self):
        """Only what has a price can be bought."""
        with self.assertRaises(ValueError):
            Cart().add("caviar")
