# Exit as bash would. PowerShell by itself turns every failure into 1.
if (-not $?) {
    if ($LASTEXITCODE) {
        $Host.SetShouldExit($LASTEXITCODE)
    } elseif ($Error[0].Exception -is [Management.Automation.CommandNotFoundException]) {
        [Console]::Error.WriteLine($Error[0].Exception.CommandName + ': command not found')
        $Host.SetShouldExit(127)
    } else {
        $Host.SetShouldExit(1)
    }
}
