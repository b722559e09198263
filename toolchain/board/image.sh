#!/usr/bin/env bash
# image.sh ARCH DIR [PACKAGE|MODULE.ko...]: makes a board's kernel, root file system and initramfs from Debian's packages.
# It needs no root, and leaves the host's own apt state alone.
set -euo pipefail
umask 022

arch=$1 out=$2 work=$2/apt
suite=bookworm
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
modules=(virtio_mmio failover net_failover virtio_net overlay)
packages=(
	busybox libc6 libgcc-s1 libstdc++6 libatomic1
	dropbear-bin libcrypt1 libtomcrypt1 libtommath1 libgmp10 zlib1g
	sudo libpam0g libpam-modules libaudit1 libcap-ng0 libselinux1 libpcre2-8-0
	{adbd,android-lib{base,cutils,log,boringssl}}/"$suite-backports"
	libprotobuf32 libsystemd0 libcap2 libgcrypt20 libgpg-error0 liblzma5 libzstd1 liblz4-1 libbrotli1
)
for extra in "${@:3}"; do
	if [[ $extra == *.ko ]]; then modules+=("${extra%.ko}"); else packages+=("$extra"); fi
done
if [[ $arch == armhf ]]; then
	kernel_package=linux-image-armmp
else
	kernel_package=linux-image-arm64
	packages+=({libc6,libgcc-s1,libstdc++6,libatomic1}:armhf)
fi

configure_apt() {
	local mirror name
	mirror=$(bash "$(dirname "$0")/mirror.sh")
	mkdir -p "$work"/{state/lists/partial,cache/archives/partial,none,debs}
	: >"$work/status"
	for name in "$suite" "$suite-backports"; do
		echo "deb [signed-by=$keyring] $mirror $name main"
	done >"$work/sources.list"
	cat >"$work/apt.conf" <<-EOF
		#clear APT::Architectures;
		#clear APT::Update;
		#clear APT::Default-Release;
		APT::Architecture "$arch";
		APT::Architectures { "$arch"; "armhf"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::State "$work/state";
		Dir::State::status "$work/status";
		Dir::Cache "$work/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::SourceList "$work/sources.list";
		Dir::Etc::SourceParts "$work/none";
		Dir::Etc::Preferences "$work/status";
		Dir::Etc::PreferencesParts "$work/none";
	EOF
}

fetch() {
	apt-get -c "$work/apt.conf" -q --error-on=any update
	kernel_package=$(LC_ALL=C apt-cache -c "$work/apt.conf" depends "$kernel_package" |
		awk '$1 == "Depends:" && !seen++ { print $2 }')
	(cd "$work/debs" && apt-get -c "$work/apt.conf" -q download "$kernel_package" "${packages[@]}")
}

unpack() {
	local deb patterns=("${modules[@]/#/*/}")
	mkdir -p "$out/root"
	for deb in "$work"/debs/*.deb; do
		if [[ ${deb##*/} == linux-image-* ]]; then
			dpkg-deb --fsys-tarfile "$deb" |
				tar -x -C "$out/root" --wildcards './boot/*' "${patterns[@]/%/.ko}"
		else
			dpkg-deb -x "$deb" "$out/root"
		fi
		dpkg-deb --show "$deb" >>"$out/packages"
	done
	mv "$out"/root/boot/vmlinuz-* "$out/kernel"
	echo "${kernel_package#linux-image-}" >"$out/kernel-version"
	rm -rf "$out"/root/usr/share "$out"/root/usr/lib/*/gconv "$out"/root/etc "$work"
}

configure_apt
fetch
unpack
(cd "$out/root" && find . -path ./boot -prune -o -print | cpio --quiet -o -H newc -R 0:0) >"$out/initramfs"
