class BridgeError(RuntimeError):
    """The Node process is missing, has died, or did not answer in time."""


class AgentError(RuntimeError):
    """An opponent threw or moved illegally. The environment works again after a reset."""
