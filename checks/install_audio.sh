#!/bin/sh
# Installs what checks/voice.py needs on Debian or Ubuntu: PortAudio, PulseAudio, a synthesiser and SoX.
set -eu
. "$(dirname "$0")/packages.sh"
install_packages libportaudio2 libasound2-plugins pulseaudio pulseaudio-utils flite sox
