"""This package takes tables of cases in, and works out answers, rates and scores from them."""
