/// <summary>Writes a file under a temporary name, so that a failure keeps the old one.</summary>
internal static class Output
{
    public static void Write(string path, IEnumerable<string> lines)
    {
        FileSystemInfo target = new FileInfo(path);
        if (target.Exists)
        {
            using StreamWriter old = new(OpenAlone(path));
            // A device or a pipe must not be replaced. Like an empty file, it has nothing to lose.
            if (old.BaseStream is { CanSeek: false } or { Length: 0 })
            {
                lines.ToList().ForEach(old.WriteLine);
                return;
            }
            target = target.ResolveLinkTarget(returnFinalTarget: true) ?? target;
        }
        string temporary = $"{target.FullName}.{Environment.ProcessId}.tmp";
        File.Create(temporary).Dispose();
        try
        {
            if (target.Exists && !OperatingSystem.IsWindows())
            {
                File.SetUnixFileMode(temporary, target.UnixFileMode);
            }
            File.WriteAllLines(temporary, lines);
            File.Move(temporary, target.FullName, overwrite: true);
        }
        finally
        {
            File.Delete(temporary);
        }
    }

    private static FileStream OpenAlone(string path)
    {
        try
        {
            return File.Open(path, FileMode.OpenOrCreate, FileAccess.Write, FileShare.None);
        }
        catch (IOException cause)
        {
            throw new IOException($"{path} is the input, or cannot be written: {cause.Message}");
        }
    }
}
