from loss_catalogue import no_warnings  # noqa: F401
