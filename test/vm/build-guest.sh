#!/bin/sh
# Usage, as root: build-guest.sh FOLDER
# Reads the SSH keys in FOLDER and writes disk.raw, vmlinuz and initrd there, owned by FOLDER's owner.
set -eu
out=$1
root=$(mktemp -d "$out/root.XXXXXX")
trap 'rm -rf --one-file-system "$root" "$out/apt.conf"' EXIT
chmod 755 "$root"

# On Debian the guest is the machine's own release, so programs unpacked or built here also run there.
. /etc/os-release
set -- bookworm "$root"
if [ "$ID" = debian ]; then
  set -- "$VERSION_CODENAME" "$root"
  for sources in /etc/apt/sources.list.d/debian.sources /etc/apt/sources.list; do
    if [ -s "$sources" ]; then set -- "$@" "$sources" && break; fi
  done
fi
apt-config dump Acquire::http Acquire::https >"$out/apt.conf"

mmdebstrap --variant=minbase --architectures=amd64 --aptopt="$out/apt.conf" \
  --include=linux-image-cloud-amd64,systemd-sysv,udev,dbus,openssh-server,sudo,iproute2,procps \
  --include=gcc,libc6-dev,containerd "$@"
rm -f "$root/etc/apt/apt.conf.d/99mmdebstrap"

echo guest >"$root/etc/hostname"
echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
echo '/dev/vda / ext4 defaults 0 0' >"$root/etc/fstab"
: >"$root/etc/resolv.conf"
# The address that QEMU's user networking forwards to.
printf '[Match]\nName=eth0\n[Network]\nAddress=10.0.2.15/24\nGateway=10.0.2.2\n' \
  >"$root/etc/systemd/network/eth0.network"

rm -f "$root"/etc/ssh/ssh_host_*
install -m 600 "$out/host-key" "$root/etc/ssh/ssh_host_ed25519_key"
printf 'HostKey /etc/ssh/ssh_host_ed25519_key\nPasswordAuthentication no\n' >"$root/etc/ssh/sshd_config.d/guest.conf"

for user in tester password-tester; do
  chroot "$root" useradd --create-home --shell /bin/bash "$user"
  install -D -m 644 "$out/user-key.pub" "$root/home/$user/.ssh/authorized_keys"
  chroot "$root" chown -R "$user:" "/home/$user"
done
echo 'password-tester:password' | chroot "$root" chpasswd
printf 'tester ALL=(ALL) NOPASSWD: ALL\npassword-tester ALL=(ALL) ALL\n' >"$root/etc/sudoers.d/testers"
chmod 440 "$root/etc/sudoers.d/testers"

chroot "$root" systemctl enable systemd-networkd
# Timers would change the guest behind the back of a test that checks it was left clean.
chroot "$root" systemctl disable containerd apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer

cp "$root"/boot/vmlinuz-* "$out/vmlinuz"
cp "$root"/boot/initrd.img-* "$out/initrd"
mkfs.ext4 -q -d "$root" "$out/disk.raw" 16G
chown --reference="$out" "$out/disk.raw" "$out/vmlinuz" "$out/initrd"
