"""Self-signed certificates, and key stores made of them."""

from braidlab.system import run

SWITCHES = "net.floodlightcontroller.core.internal.OFSwitchManager."


def certify(directory, name):
    key, certificate = directory / f"{name}.key", directory / f"{name}.pem"
    request = f"openssl req -x509 -nodes -newkey rsa:2048 -subj /CN={name}".split()
    run(*request, "-addext", "subjectAltName=IP:::1", "-keyout", key, "-out", certificate)
    return key, certificate


def key_store(identity, *trusted):
    """The settings for a store with one key, and the certificates of others."""
    key, certificate = identity
    store = key.with_suffix(".p12")
    export = ["openssl", "pkcs12", "-export", "-passout", "pass:secret"]
    run(*export, "-inkey", key, "-in", certificate, "-out", store)
    trust = ["keytool", "-importcert", "-noprompt", "-storepass", "secret", "-keystore", store]
    for _, other in trusted:
        run(*trust, "-alias", other.stem, "-file", other)
    settings = {"useSsl": "YES", "keyStorePath": store, "keyStorePassword": "secret"}
    return {SWITCHES + name: value for name, value in settings.items()}
