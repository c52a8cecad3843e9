#!/usr/bin/env bash
# Makes a .deb of a build that was configured with --prefix /usr, and prints its path.
# usage: package.sh BUILD_FOLDER
set -euo pipefail
umask 022
cd "$1"
root=$PWD/debian/fossilstat
rm -rf debian
meson install --quiet --destdir "$root" >&2
gzip -9n "$root/usr/share/man/man1/fossilstat.1"
mv "$root/usr/share/doc/fossilstat/"{LICENSE,copyright}

version=$(./fossilstat --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
touch debian/control # dpkg-shlibdeps insists on one
mkdir "$root/DEBIAN"
depends=$(dpkg-shlibdeps -O "$root/usr/bin/fossilstat")
cat >"$root/DEBIAN/control" <<TEXT
Package: fossilstat
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: libvulkan1, mesa-vulkan-drivers
Suggests: gdb, git, glslang-tools, spirv-tools
Section: devel
Priority: optional
Description: shader statistics regression harness
 Replays captured Vulkan pipelines through a compiler, keeps each shader's
 statistics in SQLite, and compares two runs.
TEXT
package=$PWD/fossilstat_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >&2
echo "$package"
