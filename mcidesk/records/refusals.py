"""The store's refusals that a caller may want to tell apart. None of them changes anything."""

from mcidesk.errors import Refusal


class WrongSecret(Refusal):
    """The passphrase or recovery key is not this store's."""


class InUse(Refusal):
    """Another copy of the app has the store open."""


class Damaged(Refusal):
    """A file fails its checks."""


class TooNew(Refusal):
    """A later version of the app wrote the file."""


class DiskFull(Refusal):
    """A change was not saved, and can be made again once there is room."""


class Locked(Refusal):
    """The store is locked or closed."""


class Signed(Refusal):
    """The visit is frozen."""


class NotAllowed(Refusal):
    """The account's role does not include this."""
