from tests.webapp.cast import cast

__all__ = ["cast"]
