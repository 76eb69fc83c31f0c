# It is built by its user, so no request for a package is closed.
initial-upload-closes-no-bugs
