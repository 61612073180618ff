"""Takes programs straight from other frameworks. Each package here needs an extra, and nothing else imports it."""
