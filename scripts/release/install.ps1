# Installs one version of agentpack for this user. It edits no profile and does not change PATH.
#
#   AGENTPACK_INSTALL_DIR   where the command goes (default: ~/.local/bin)
#   AGENTPACK_DOWNLOAD_URL  a mirror of this release's files

# A block of its own, so that under `iex` nothing stays behind in the user's session.
& {
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue'
  $version = @VERSION@
  $checksum = @CHECKSUM@
  $url = @URL@

  if ($env:AGENTPACK_DOWNLOAD_URL) { $url = $env:AGENTPACK_DOWNLOAD_URL }
  $bin = if ($env:AGENTPACK_INSTALL_DIR) { $env:AGENTPACK_INSTALL_DIR } else { Join-Path $HOME '.local/bin' }
  $lib = Join-Path $HOME '.local/lib/agentpack'
  $tarball = "agentpack-$version.tgz"

  if (-not (Get-Command node -ErrorAction SilentlyContinue)) { throw 'agentpack needs Node 20.19 or later, and there is no node on PATH' }
  $node = [version](node --version).TrimStart('v').Split('-')[0]
  if ($node -lt [version]'20.19') { throw "agentpack needs Node 20.19 or later, and this is $node" }

  $work = Join-Path $lib ".install.$PID"
  foreach ($folder in $work, $bin) { [void][IO.Directory]::CreateDirectory($folder) }
  try {
    foreach ($file in $tarball, 'checksums.txt') { Invoke-WebRequest -UseBasicParsing -Uri "$url/$file" -OutFile (Join-Path $work $file) }
    $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath (Join-Path $work $tarball)).Hash
    $listed = (Get-Content -LiteralPath (Join-Path $work 'checksums.txt')) -contains "$checksum  $tarball"
    if ($actual -ne $checksum -or -not $listed) { throw "$tarball does not have the checksum of this release; nothing was installed" }

    # From inside the folder, since some builds of tar take a drive letter for a host.
    Push-Location -LiteralPath $work
    try { tar -xzf $tarball } finally { Pop-Location }
    if ((node (Join-Path $work 'package/dist/agentpack.cjs') --version) -ne $version) { throw "$tarball does not run; nothing was installed" }
    $target = Join-Path $lib $version
    if (Test-Path -LiteralPath $target) { Move-Item -LiteralPath $target (Join-Path $work 'replaced') }
    Move-Item -LiteralPath (Join-Path $work 'package') $target
  } finally {
    Remove-Item -LiteralPath $work -Recurse -Force
  }

  # Through the variable, since cmd would misread a user name with an accent or a percent sign.
  $command = Join-Path $bin 'agentpack.cmd'
  [IO.File]::WriteAllText($command, "@node `"%USERPROFILE%\.local\lib\agentpack\$version\dist\agentpack.cjs`" %*`r`n")
  Write-Host "Installed agentpack $version as $command"
  if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $bin) { Write-Host "$bin is not on your PATH. Add it there to run agentpack by name." }
}
