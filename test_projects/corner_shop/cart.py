"""A shopping cart that counts in whole cents."""

PRICES = {"bread": 349, "coffee": 1250, "milk": 189, "olive oil": 1599}
SHIPPING = 499
FREE_SHIPPING_FROM = 5000


def shipping(subtotal):
    """Return the shipping charge in cents: nothing for an empty cart or from $50."""
    return SHIPPING if 0 < subtotal < FREE_SHIPPING_FROM else 0


def dollars(cents):
    """Write cents as dollars, so that 1250 is $12.50."""
    return f"${cents // 100}.{cents % 100:02}"


class Cart:
    """The items that one customer has chosen, with their quantities."""

    def __init__(self):
        """Start empty."""
        self.items = {}

    def add(self, name, quantity=1):
        """Put an item in the cart, or raise ValueError if it cannot be sold."""
        if name not in PRICES:
            raise ValueError(f"the shop does not sell {name}")
        if quantity < 1:
            raise ValueError("the quantity must be at least 1")
        self.items[name] = self.items.get(name, 0) + quantity

    def remove(self, name):
        """Take all of an item out of the cart."""
        self.items.pop(name, None)

    def subtotal(self):
        """Return the price of the items in cents."""
        return sum(PRICES[name] * quantity for name, quantity in self.items.items())

    def total(self):
        """Return the price of the items and their shipping in cents."""
        return self.subtotal() + shipping(self.subtotal())

    def receipt(self):
        """List each item, the shipping and the total."""
        lines = [(f"{quantity} x {name}", PRICES[name] * quantity) for name, quantity in self.items.items()]
        lines += [("Shipping", shipping(self.subtotal())), ("Total", self.total())]
        return "\n".join(f"{label:<16}{dollars(cents):>8}" for label, cents in lines)


if __name__ == "__main__":
    cart = Cart()
    cart.add("coffee", 2)
    cart.add("milk")
    print(cart.receipt())
