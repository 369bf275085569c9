try {
    $ProgressPreference = 'SilentlyContinue'
    # PowerShell would open a file such as test.sh in an editor, and call that a success.
    $ExecutionContext.InvokeCommand.PostCommandLookupAction = {
        $name, $lookup = $args
        $found = $lookup.Command
        if ($found.CommandType -eq 'Application' -and ($env:PATHEXT -split ';') -notcontains $found.Extension) {
            $lookup.CommandScriptBlock = {
                [Console]::Error.WriteLine($name + ': cannot execute: it is not a Windows program')
                exit 126
            }.GetNewClosure()
        }
    }
    $OutputEncoding = [Text.UTF8Encoding]::new($false)
    [Console]::OutputEncoding = $OutputEncoding
    [Console]::InputEncoding = $OutputEncoding
} catch {}
