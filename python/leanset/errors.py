"""The exceptions."""


class Error(ValueError):
    """Bad input, or a failure whose cause the message names."""


class UsageError(Error):
    """A wrong keyword. The message gives its name, its value and the rule that it breaks."""


class Stopped(Error):
    """Another MPI rank was interrupted. The message says what was saved."""


class Cancelled(BaseException):
    """Ends an estimator's work when a run stops. It never reaches the caller.

    Some estimators catch KeyboardInterrupt, and would return a model that is half trained.
    """
