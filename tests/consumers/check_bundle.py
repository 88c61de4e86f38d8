"""Checks a bundle against Maven Central's requirements: `check_bundle.py BUNDLE MODULE...`."""

import hashlib
import sys
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

SUFFIXES = [".pom", ".jar", "-sources.jar", "-javadoc.jar"]
POM_FIELDS = ["groupId", "artifactId", "version", "name", "description", "url"]
POM_FIELDS += ["licenses/license/name", "licenses/license/url", "developers/developer/name"]
POM_FIELDS += ["scm/url", "scm/connection", "scm/developerConnection"]


def check_module(bundle: zipfile.ZipFile, pom_path: str) -> list[str]:
    """Returns the modules that it depends on."""
    for suffix in SUFFIXES:
        path = pom_path.removesuffix(".pom") + suffix
        for algorithm in ("md5", "sha1"):
            expected = hashlib.new(algorithm, bundle.read(path)).hexdigest()
            assert bundle.read(f"{path}.{algorithm}").decode() == expected, f"{path} has a wrong {algorithm} checksum"
    pom = ElementTree.fromstring(bundle.read(pom_path))
    namespaces = {"": "http://maven.apache.org/POM/4.0.0"}
    for field in POM_FIELDS:
        assert pom.findtext(field, namespaces=namespaces), f"{pom_path} has no {field}"
    return sorted(name.text or "" for name in pom.iterfind("dependencies/dependency/artifactId", namespaces))


def main(path: str, native_modules: list[str]) -> None:
    with zipfile.ZipFile(path) as bundle:
        poms = [name for name in bundle.namelist() if name.endswith(".pom")]
        dependencies = {PurePosixPath(pom).parts[-3]: check_module(bundle, pom) for pom in poms}
    expected: dict[str, list[str]] = {"clove": sorted(native_modules)} | {name: [] for name in native_modules}
    assert dependencies == expected, f"the modules and their dependencies are {dependencies}, not {expected}"


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
