mod ranking;
mod selection;

/// A small project in which tax is computed in one file, from another, and used by a third.
const SHOP: [(&str, &str); 9] = [
    ("README.md", "# Shop\nA tiny storefront.\n"),
    ("docs/tax.md", "# Tax\nTax is rounded once per order.\n"),
    (
        "shop/banner.py",
        "# Never mention tax here.\ndef greet():\n    return 'hello'\n",
    ),
    (
        "shop/checkout.py",
        "from shop.levy import compute_tax\ndef pay(cart):\n    return compute_tax(cart)\n",
    ),
    (
        "shop/levy.py",
        "from shop.regions import region_rate\ndef compute_tax(cart):\n    return cart.net * region_rate()\n",
    ),
    (
        "shop/mail.py",
        "def retry_delivery(message):\n    message.send()\n",
    ),
    ("shop/regions.py", "def region_rate():\n    return 0.2\n"),
    ("tests/test_levy.py", "def test_zero():\n    assert True\n"),
    ("tests/test_mail.py", "def test_sends():\n    assert True\n"),
];
